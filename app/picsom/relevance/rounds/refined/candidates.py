"""Let the maps choose the images that are worth scoring, at a bounded cost.

The learner values map units instead of images. An image's *promise* then follows from the units
that it and its leaves lie on, without reading any of its vectors.
"""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.walk import rows_on_best_units
from picsom.relevance.sampling import at_random, spread
from picsom.som.grid import BRANCHING

BEAM = 80
"""How many units of a level have their children valued."""
OFFERS = 8
"""How many images the maps offer, all together, for each candidate."""
BEST_LEAVES = 3
SURVEYED = 2048
STRATUM = 32


@dataclass(frozen=True)
class UnitScores:
    """What each bottom-level unit of one map is worth."""

    values: Floats
    """A unit's own worth under the best units above, and elsewhere that of an ancestor."""
    visited: Ints
    """The units that have a worth of their own."""

    @classmethod
    def of(cls, learner: Learner, key: SpaceKey) -> "UnitScores":
        space = learner.index.spaces[key]
        som, rescale = space.som, space.reduction.rescale
        first = min(1, som.depth - 1)
        units: Ints = np.arange(som.grids[first].size)
        values = learner.contribution(key, rescale(som.codebooks[first]))
        for level in range(first + 1, som.depth):
            units = som.descendants(units[np.argsort(-values[units])[:BEAM]], level - 1, level).ravel()
            above = values.reshape(som.grids[level - 1].side, -1)
            values = above.repeat(BRANCHING, 1).repeat(BRANCHING, 0).ravel()
            values[units] = learner.contribution(key, rescale(som.codebooks[level][units]))
        return cls(values, units)


@dataclass(frozen=True)
class CandidateGenerator:
    index: Index
    map_scores: dict[SpaceKey, UnitScores]

    @classmethod
    def of(cls, learner: Learner) -> "CandidateGenerator":
        return cls(learner.index, {key: UnitScores.of(learner, key) for key in learner.keys})

    def candidates(self, allowed: Bools, count: int) -> Ints:
        """The most promising of the images that lie on each map's best units."""
        if np.count_nonzero(allowed) <= OFFERS * count:
            return self._by_coarse_score(np.flatnonzero(allowed))[:count]
        each = max(count, OFFERS * count // 2 // len(self.map_scores))
        offers = []
        for key, unit_scores in self.map_scores.items():
            space, values = self.index.spaces[key], unit_scores.values
            rows = rows_on_best_units(space, unit_scores.visited, values[unit_scores.visited], allowed, each)
            if len(rows) < count:
                rows = rows_on_best_units(space, np.arange(len(values)), values, allowed, count)
            offers.append(rows)
        return self._by_coarse_score(np.unique(np.concatenate(offers)))[:count]

    def sample_of_rest(self, allowed: Bools, candidates: Ints) -> tuple[Ints, Floats]:
        """A few of the other allowed images, and how many each stands for.

        Matches are rare, so half of the sample comes from the most promising part of a larger one.
        """
        rows = at_random(self.index, allowed, SURVEYED)
        rows = self._by_coarse_score(rows[~np.isin(rows, candidates)])
        scale = (np.count_nonzero(allowed) - len(candidates)) / max(len(rows), 1)
        strata = [(part[spread(len(part), STRATUM)], len(part)) for part in np.split(rows, [2 * STRATUM])]
        weights = [np.full(len(drawn), scale * size / max(len(drawn), 1)) for drawn, size in strata]
        return np.concatenate([drawn for drawn, _ in strata]), np.concatenate(weights)

    def _by_coarse_score(self, rows: Ints) -> Ints:
        coarse_scores = np.zeros(len(rows), np.float32)
        for key, unit_scores in self.map_scores.items():
            used = self.index.is_object(key, rows)
            values = unit_scores.values.take(self.index.spaces[key].units[rows, : used.shape[1]])
            mean = (values * used).sum(1) / used.sum(1)
            coarse_scores += mean
            if key.kind == "segments":
                coarse_scores += np.sort(np.where(used, values, mean[:, None]))[:, -BEST_LEAVES:].mean(1)
        return rows[self.index.best_first(rows, coarse_scores)]
