"""The focusing paper's statistical correlation (Viitaniemi and Laaksonen, section 6.4).

Departures: densities are divided by the keyword's number of segments, which changes no order;
both sets are sampled when they are large; and without a given λ, it follows the sets' sizes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.errors import InputError
from picsom.relevance.focusing.focus import SegmentScores
from picsom.relevance.focusing.hierarchy import leaves_of
from picsom.relevance.focusing.propagation import normalise, propagate
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.sampling import sample

MOST_IMAGES = 20_000
BACKGROUND_TOTAL = 7.5
"""The background's whole weight against the keyword's: what λ = 1/30 gave the paper's 41 of 9,197 images."""


@dataclass(frozen=True)
class PaperSettings:
    background_weight: float | None = None
    """λ of equation 9, on raw counts as in the paper. None suits it to the sizes of the two sets."""
    descriptors: Sequence[str] | None = None
    """None uses every segment map."""
    propagate: bool = True

    def __post_init__(self) -> None:
        if self.background_weight is not None and not 0 <= self.background_weight <= 1e6:
            raise InputError(f"λ must be from 0 to a million, not {self.background_weight}.")


class Surfaces(NamedTuple):
    """The rows of the paper's figure 4, each (side, side)."""

    keyword: Floats
    background: Floats
    difference: Floats


def surfaces(
    index: Index, key: SpaceKey, rows: Ints, background: Ints, weight: float | None = None, level: int = -1
) -> Surfaces:
    """Equation 9 on one level of one segment map, with ``weight`` for λ."""
    space = index.spaces[key]
    grid = space.som.grids[level]

    def density(images: Ints) -> Floats:
        images = sample(index, images, MOST_IMAGES)
        units = space.units_of(images)[index.is_node(images) & space.has(images)[:, None]]
        return grid.low_pass(grid.density(space.som.ancestors(units, level)))

    positive, negative = density(rows), density(background)
    if weight is None:
        negative *= BACKGROUND_TOTAL
    else:
        negative *= weight * _segment_count(index, background) / max(_segment_count(index, rows), 1)
    return Surfaces(positive, negative, positive - negative)


@dataclass(frozen=True)
class PaperFocuser:
    differences: Mapping[SpaceKey, Floats]
    propagate: bool

    @classmethod
    def fit(cls, index: Index, rows: Ints, background: Ints, settings: PaperSettings) -> "PaperFocuser":
        differences = {
            key: surfaces(index, key, rows, background, settings.background_weight).difference
            for key in segment_spaces(index, settings.descriptors)
        }
        return cls(differences, settings.propagate)

    def relevance(self, index: Index, rows: Ints) -> Floats:
        """(rows, nodes): each segment's values on all the maps, added up."""
        spaces = ((index.spaces[key], surface) for key, surface in self.differences.items())
        values = (surface.take(space.units_of(rows)) * space.has(rows)[:, None] for space, surface in spaces)
        return np.where(index.is_node(rows), sum(values), -np.inf)

    def __call__(self, index: Index, rows: Ints) -> SegmentScores:
        scores = self.relevance(index, rows)
        if self.propagate:
            used = index.is_node(rows)
            propagated = propagate(normalise(scores, used), index.leaf_counts[rows], index.merges[rows])
            scores = np.where(used, propagated, -np.inf)
        # The method has no probabilities, so it is as unsure of every image.
        return SegmentScores(scores, leaves_of(index, rows, scores.argmax(1)), np.full(len(rows), 0.5))

    def strengths(self, index: Index, rows: Ints) -> Floats:
        return self.relevance(index, rows).max(1)


def segment_spaces(index: Index, descriptors: Sequence[str] | None) -> list[SpaceKey]:
    """The segment spaces of the named descriptors, or all of them."""
    keys = {key.descriptor: key for key in index.spaces_of("segments")}
    if descriptors is None:
        return list(keys.values())
    if not descriptors or not set(descriptors) <= set(keys):
        asked = ", ".join(descriptors) or "none"
        raise InputError(f"This library describes segments by {', '.join(keys)}; asked for {asked}.")
    return [keys[name] for name in descriptors]


def _segment_count(index: Index, rows: Ints) -> int:
    return int((index.roots(rows) + 1).sum())
