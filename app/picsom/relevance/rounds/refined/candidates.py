"""Candidate generation: the maps choose the images that are worth scoring, at a bounded cost.

The learner scores map units instead of images. An image's coarse score then follows from the units
that it and its leaves lie on, without reading any of its vectors.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.imputation import complete_vectors
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.walk import UnitScores, distinct
from picsom.relevance.sampling import at_random, spread

OFFERS = 8
"""How many images the maps offer, all together, for each candidate."""
BEST_LEAVES = 2
SEEDS, MISPLACED = 48, 0.15
"""The maps are too coarse if this share of the best candidates came from the later half of their order."""
NEIGHBOURS, MORE_CANDIDATES = 2000, 500
SURVEYED = 2048
STRATUM = 32


@dataclass(frozen=True)
class CandidateGenerator:
    learner: Learner
    map_scores: dict[SpaceKey, UnitScores]

    @property
    def index(self) -> Index:
        return self.learner.index

    @classmethod
    def of(cls, learner: Learner) -> "CandidateGenerator":
        spaces = learner.index.spaces
        scores = {key: UnitScores.of(spaces[key], partial(learner.contribution, key)) for key in learner.keys}
        return cls(learner, scores)

    def candidates(self, allowed: Bools, count: int) -> Ints:
        """Of the images on each map's best units, those with the best coarse scores."""
        if np.count_nonzero(allowed) <= OFFERS * count:
            return self._by_coarse_score(np.flatnonzero(allowed))[:count]
        each = max(count, OFFERS * count // 2 // len(self.map_scores))
        offers = [scores.best_rows(allowed, count, each) for scores in self.map_scores.values()]
        return self._by_coarse_score(np.unique(np.concatenate(offers)))[:count]

    def scored_candidates(self, allowed: Bools, count: int, relevant: Ints) -> tuple[Ints, Floats]:
        """The candidates with their scores, and more images where the maps prove too coarse to order them.

        That is so for a kind of image that is rare in the library: it shares a few units, whatever it shows.
        """
        rows = self.candidates(allowed, count)
        scores = self.learner.scores(rows)
        best = np.argsort(-scores, kind="stable")[:SEEDS]
        if len(rows) == np.count_nonzero(allowed) or np.mean(best >= len(rows) / 2) < MISPLACED:
            return rows, scores
        more = self._neighbours(np.r_[relevant[-SEEDS:], rows[best]], allowed, rows)[:MORE_CANDIDATES]
        return np.r_[rows, more], np.r_[scores, self.learner.scores(more)]

    def _neighbours(self, seeds: Ints, allowed: Bools, known: Ints) -> Ints:
        """The other images on the seeds' units of the image maps, by what their own vectors score there."""
        spaces = {key: one.space for key, one in self.map_scores.items() if key.kind == "images"}
        mates: list[Ints] = [np.zeros(0, np.intp)]
        for space in spaces.values():
            units = distinct(space.units_of(seeds[space.has(seeds)])[:, 0])
            mates.append(space.postings.members(units, most=NEIGHBOURS)[0][:NEIGHBOURS])
        rows = np.setdiff1d(np.concatenate(mates), known)
        rows = rows[allowed[rows]]
        scores = np.zeros(len(rows), np.float32)
        for key in spaces:
            scores += self.learner.contribution(key, complete_vectors(self.index, key, rows)[:, 0])
        return rows[self.index.best_first(rows, scores)]

    def survey(self, allowed: Bools, candidates: Ints) -> Ints:
        """A random sample of the other allowed images, by falling coarse score."""
        rows = at_random(self.index, allowed, SURVEYED)
        return self._by_coarse_score(rows[~np.isin(rows, candidates)])

    def sample_of_rest(self, allowed: Bools, candidates: Ints) -> tuple[Ints, Floats]:
        """A few of the other allowed images, and how many each stands for.

        Matches are rare, so half of the sample comes from the best part of a survey.
        """
        rows = self.survey(allowed, candidates)
        scale = (np.count_nonzero(allowed) - len(candidates)) / max(len(rows), 1)
        strata = [(part[spread(len(part), STRATUM)], len(part)) for part in np.split(rows, [2 * STRATUM])]
        weights = [np.full(len(drawn), scale * size / max(len(drawn), 1)) for drawn, size in strata]
        return np.concatenate([drawn for drawn, _ in strata]), np.concatenate(weights)

    def _by_coarse_score(self, rows: Ints) -> Ints:
        coarse_scores = np.zeros(len(rows), np.float32)
        for key, unit_scores in self.map_scores.items():
            space, used = unit_scores.space, self.index.is_object(key, rows)
            values = unit_scores.values.take(space.units_of(rows)[:, : used.shape[1]])
            scores = (values * used).sum(1) / used.sum(1).clip(1)
            if key.kind == "segments":
                scores = np.sort(np.where(used, values, scores[:, None]))[:, -BEST_LEAVES:].mean(1)
            if (has := space.has(rows)).any():
                coarse_scores += np.where(has, scores, scores[has].mean())
        return rows[self.index.best_first(rows, coarse_scores)]
