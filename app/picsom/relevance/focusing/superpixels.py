"""An image in small pieces of even colour, whose borders follow its edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from picsom.arrays import Bools, Floats, Ints
from picsom.jit import njit
from picsom.relevance.focusing.parts import Parts
from picsom.segmentation.merging import Regions
from picsom.segmentation.oversegmentation import colour_regions

LAB_UNIT = 0.032
POSITION_UNIT = 1.4
"""What one Lab unit, and the side of a square image, count for in the distance between superpixels."""
EDGE_LAB = 3.0
"""Diffusion hardly crosses a colour difference of a few times this."""
DIFFUSION_STEPS, DIFFUSION_RATE, DIFFUSION_INERTIA = 10, 0.85, 0.1
BLUR = 0.003
"""In sides of a square image."""


class Window(NamedTuple):
    """In pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def side(self) -> int:
        return max(self.right - self.left, self.bottom - self.top)


@dataclass(frozen=True)
class Superpixels:
    lab: Floats
    """(height, width, 3)"""
    labels: Ints
    """(height, width), int32"""

    @classmethod
    def cut(cls, lab: Floats, count: int) -> "Superpixels":
        return cls(lab, colour_regions(lab, count))

    def finer_in(self, windows: list[Window], count: int) -> "Superpixels":
        """With each window cut anew into ``count``."""
        labels = self.labels.copy()
        for window in sorted(windows, key=lambda window: -window.side):
            finer = colour_regions(np.ascontiguousarray(self.lab[window.slices]), count)
            labels[window.slices] = finer + labels.max() + 1
        numbers = np.cumsum(np.bincount(labels.ravel()) > 0, dtype=np.int32) - 1
        return Superpixels(self.lab, numbers[labels])

    def __len__(self) -> int:
        return len(self.areas)

    @cached_property
    def areas(self) -> Floats:
        return (np.bincount(self.labels.ravel()) / self.labels.size).astype(np.float32)

    @cached_property
    def colours(self) -> Floats:
        regions = Regions.of(self.labels, self.lab)
        return regions.sums / regions.sizes[:, None]

    @cached_property
    def boxes(self) -> Ints:
        """(superpixels, 4), as in ``Window``."""
        found = ndimage.find_objects(self.labels + 1)
        return np.array([(across.start, down.start, across.stop, down.stop) for down, across in found])

    @cached_property
    def centres(self) -> Floats:
        """(superpixels, 2): x and y, in sides of a square image."""
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2 / np.sqrt(self.labels.size)

    @cached_property
    def borders(self) -> sparse.coo_array:
        """The length of the border between each two neighbours, both ways."""
        here = np.concatenate([self.labels[:, 1:].ravel(), self.labels[1:].ravel()])
        there = np.concatenate([self.labels[:, :-1].ravel(), self.labels[:-1].ravel()])
        differ = here != there
        lengths = sparse.csr_array((np.ones(differ.sum()), (here[differ], there[differ])), (len(self),) * 2)
        return (lengths + lengths.T).tocoo()

    def groups(self, chosen: Bools) -> list[Ints]:
        """The connected regions of some superpixels."""
        members = np.flatnonzero(chosen)
        count, regions = connected_components(self.borders.tocsr()[members][:, members])
        return [members[regions == region] for region in range(count)]

    def parts(self, units: Floats) -> Parts:
        """With a unit vector for each superpixel."""
        frame = np.concatenate([self.labels[0], self.labels[-1], self.labels[:, 0], self.labels[:, -1]])
        contact = (np.bincount(frame, minlength=len(self)) / len(frame)).astype(np.float32)
        coordinates = np.hstack([LAB_UNIT * self.colours, POSITION_UNIT * self.centres])
        return Parts.of(units[None], self.areas[None], contact[None], coordinates[None])

    def pool(self, grid: Floats, window: Window) -> tuple[Floats, Floats]:
        """Each superpixel's mean of a ``grid`` (rows, columns, n) over a window, and its share inside."""
        rows, columns, _ = grid.shape
        votes = _bilinear_votes(self.labels[window.slices], len(self), rows, columns)
        pixels = votes.sum(1, keepdims=True)
        means = votes @ grid.reshape(rows * columns, -1) / pixels.clip(1e-6)
        return means, pixels / (self.areas[:, None] * self.labels.size)

    def diffused(self, values: Floats) -> Floats:
        """Spread values between neighbours of like colour, which takes the halo off a network's outline."""
        here, there = self.borders.coords
        difference = ((self.colours[here] - self.colours[there]) ** 2).sum(1)
        conductance = self.borders.data * np.exp(-difference / (2 * EDGE_LAB**2))
        inertia = DIFFUSION_INERTIA * np.bincount(here, self.borders.data, len(self)) + 1e-9
        total, spread = inertia + np.bincount(here, conductance, len(self)), values
        for _ in range(DIFFUSION_STEPS):
            mean = (inertia * spread + np.bincount(here, conductance * spread[there], len(self))) / total
            spread = DIFFUSION_RATE * mean + (1 - DIFFUSION_RATE) * values
        return spread.astype(np.float32)

    def paint(self, values: Floats) -> Floats:
        """(height, width), from one value for each superpixel, with their corners rounded off."""
        return ndimage.gaussian_filter(values[self.labels], BLUR * np.sqrt(self.labels.size), truncate=2.5)


@njit(cache=True, nogil=True)
def _bilinear_votes(labels: Ints, count: int, rows: int, columns: int) -> Floats:
    """(count, rows · columns): each pixel votes for the four cells whose centres surround it."""
    height, width = labels.shape
    votes = np.zeros((count, rows * columns), np.float32)
    for y in range(height):
        down = min(max((y + 0.5) * rows / height - 0.5, 0.0), rows - 1.0)
        upper, lower, lower_share = int(down), min(int(down) + 1, rows - 1), down % 1
        for x in range(width):
            across = min(max((x + 0.5) * columns / width - 0.5, 0.0), columns - 1.0)
            left = int(across)
            right, right_share = min(left + 1, columns - 1), across - left
            for row, share in ((upper, 1 - lower_share), (lower, lower_share)):
                votes[labels[y, x], row * columns + left] += share * (1 - right_share)
                votes[labels[y, x], row * columns + right] += share * right_share
    return votes
