"""A stack of self-organising maps of 4², 16², 64² and 256² units, searched from the top down."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.errors import InputError
from picsom.som.grid import BRANCHING, Grid
from picsom.som.schedule import FAST, Schedule

MAX_DEPTH = 4


def depth_for(objects: int) -> int:
    """The most levels that leave at least one object for every four bottom-level units."""
    return 1 + sum(grid.size <= 4 * objects for grid in _grids(MAX_DEPTH, toroidal=False)[1:])


def _grids(depth: int, toroidal: bool) -> list[Grid]:
    return [Grid(BRANCHING ** (level + 1), toroidal) for level in range(depth)]


@dataclass(frozen=True, eq=False)
class TreeSom:
    codebooks: list[Floats]
    """(side², dimensions), float32, for each level; level 0 is the top."""
    toroidal: bool = False

    @classmethod
    def train(
        cls,
        vectors: Floats,
        *,
        depth: int,
        toroidal: bool = False,
        schedule: Schedule = FAST,
        seed: int = 0,
        threads: int = 1,
    ) -> "TreeSom":
        """Fit a map to (n, dimensions) vectors. The result does not depend on ``threads``."""
        from picsom.som.training import train_levels  # Slow to import, and reading a map needs none of it.

        if not 1 <= depth <= MAX_DEPTH:
            raise InputError(f"A map has 1 to {MAX_DEPTH} levels, not {depth}.")
        if not vectors.size or not np.isfinite(vectors).all():
            raise InputError("A map needs at least one vector to train on, and finite values only.")
        return cls(train_levels(vectors, _grids(depth, toroidal), schedule, seed, threads), toroidal)

    @property
    def depth(self) -> int:
        return len(self.codebooks)

    @property
    def grids(self) -> list[Grid]:
        return _grids(self.depth, self.toroidal)

    def units(self, vectors: Floats, threads: int = 1) -> Ints:
        """(...), uint16: the bottom-level best-matching unit of each of (..., dimensions) vectors."""
        from picsom.som.search import descend

        dimensions = self.codebooks[0].shape[1]
        if vectors.shape[-1] != dimensions:
            raise InputError(f"This map takes vectors of {dimensions} values, not {vectors.shape[-1]}.")
        flat = vectors.reshape(-1, dimensions)
        units: Ints = np.zeros(len(flat), np.uint16)
        for codebook, grid in zip(self.codebooks, self.grids, strict=True):
            units = descend(flat, units, codebook, grid, threads)
        return units.reshape(vectors.shape[:-1])

    def ancestors(self, units: Ints, level: int) -> Ints:
        """The unit of ``level`` that lies over each bottom-level unit."""
        side, bottom = self.grids[level].side, self.grids[-1].side
        y, x = np.divmod(np.asarray(units, np.intp), bottom)
        return y * side // bottom * side + x * side // bottom

    def descendants(self, units: Ints, level: int, below: int = -1) -> Ints:
        """(len(units), n): the units of level ``below`` that lie under each unit of ``level``."""
        side, lower = self.grids[level].side, self.grids[below].side
        span = np.arange(lower // side)
        y, x = np.divmod(np.asarray(units, np.intp), side)
        return (y * lower + x)[:, None] * len(span) + (span[:, None] * lower + span).ravel()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "layout.npy", [self.depth, self.toroidal])
        for level, codebook in enumerate(self.codebooks):
            np.save(folder / f"level-{level}.npy", codebook)

    @classmethod
    def load(cls, folder: Path) -> "TreeSom":
        depth, toroidal = np.load(folder / "layout.npy").tolist()
        levels = [np.load(folder / f"level-{level}.npy", mmap_mode="r") for level in range(depth)]
        return cls([np.asarray(codebook) for codebook in levels], bool(toroidal))
