"""Gaussian-process regression of the marks, on a weighted sum of the aspects' kernels.

Relevant is 1 and nonrelevant 0. The prior mean is 0, or what the query's words say. The weights start
from ``guesses`` and move towards those that make the marks most likely.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.evidence import WORDS, Evidence, Objects
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.aspects import Aspect
from picsom.relevance.rounds.refined.guesses import aspects_for
from picsom.relevance.rounds.refined.lesson import Lesson
from picsom.relevance.rounds.refined.lineup import Lineup
from picsom.relevance.rounds.refined.sampling import spread

NOISE = 0.8
"""The variance of a mark about the true value. Being large, it lets no single mark decide."""
TRUST_SPREAD = 1.0
"""The prior's standard deviation for the logarithm of an aspect's weight."""
MARKS_FOR_TRUST = 128
WORDS_PER_SPREAD = 0.11
"""The prior mean of a picture that fits the words one standard deviation better than the usual one."""
ROWS_AT_A_TIME = 48


@dataclass(frozen=True)
class Learner:
    index: Index
    lesson: Lesson
    aspects: list[Aspect]
    trust: Floats
    """Each aspect's weight."""
    marked: list[Floats]
    """The marked pictures' traits in each aspect."""
    pulls: Floats
    """Each mark's coefficient."""
    held_out: Floats
    """Each mark's score, had it been left out."""
    words: Floats | None
    """The direction in which the prior mean grows."""

    @classmethod
    def fit(cls, index: Index, evidence: Evidence, objects: Objects) -> "Learner":
        lesson = Lesson.of(index, evidence, objects)
        aspects, trust = aspects_for(index, lesson)
        marked = [aspect.traits(lesson.marked) for aspect in aspects]
        kernels = np.array([one.kernel(traits, traits) for one, traits in zip(aspects, marked, strict=True)])
        words = _words_direction(index, evidence, lesson)
        surprises = lesson.labels - _prior(lesson.marked, words)
        if lesson.labels.any() and not lesson.labels.all():
            some = spread(len(surprises), MARKS_FOR_TRUST)
            trust = _likelier_trust(kernels[:, some][:, :, some], surprises[some], trust)
        precision = _precision(kernels, trust)
        pulls = precision @ surprises
        held_out = lesson.labels - pulls / precision.diagonal()
        return cls(index, lesson, aspects, trust, marked, pulls, held_out, words)

    @property
    def keys(self) -> list[SpaceKey]:
        return list(self.lesson.marked.vectors)

    def _terms(self) -> Iterator[tuple[Aspect, Floats, Floats]]:
        return zip(self.aspects, self.marked, self.trust[:, None] * self.pulls, strict=True)

    def _lineups(self, rows: Ints) -> Iterator[tuple[slice, Lineup]]:
        """A few at a time, so that their vectors stay in the cache."""
        for start in range(0, len(rows), ROWS_AT_A_TIME):
            places = slice(start, start + ROWS_AT_A_TIME)
            yield places, Lineup.of_rows(self.index, self.keys, rows[places])

    def scores_of(self, lineup: Lineup) -> Floats:
        scores = _prior(lineup, self.words)
        for aspect, marked, pulls in self._terms():
            scores += aspect.kernel(aspect.traits(lineup), marked) @ pulls
        # A matrix product rounds each row in its own way, which must not part equal pictures.
        return scores.round(5)

    def scores(self, rows: Ints) -> Floats:
        scores = np.empty(len(rows), np.float32)
        for places, lineup in self._lineups(rows):
            scores[places] = self.scores_of(lineup)
        return scores

    def worth(self, key: SpaceKey, objects: Floats) -> Floats:
        """Roughly what each of (n, dimensions) objects of one space adds to its picture's score."""
        worth = np.zeros(len(objects), np.float32)
        if key == WORDS and self.words is not None:
            worth += objects @ self.words
        for aspect, marked, pulls in self._terms():
            if aspect.key == key:
                worth += aspect.worth(objects, marked, pulls)
        return worth

    def leaf_worth(self, rows: Ints) -> Floats:
        """(rows, leaves): each leaf's worth, over all the segment spaces."""
        worth = np.zeros((len(rows), self.index.leaves), np.float32)
        for places, lineup in self._lineups(rows):
            for key, leaves in lineup.vectors.items():
                if key.kind == "segments":
                    worth[places] += self.worth(key, leaves.reshape(-1, leaves.shape[2])).reshape(
                        leaves.shape[:2]
                    )
        return worth

    def shares(self) -> dict[SpaceKey, float]:
        shares = dict.fromkeys(self.keys, 0.0)
        for aspect, trust in zip(self.aspects, self.trust * bool(len(self.pulls)), strict=True):
            shares[aspect.key] += float(trust)
        if self.words is not None:
            shares[WORDS] += 1 / (1 + int(self.lesson.labels.sum()))
        total = sum(shares.values())
        return {key: share / total for key, share in shares.items()}


def _words_direction(index: Index, evidence: Evidence, lesson: Lesson) -> Floats | None:
    if evidence.words is None or WORDS not in lesson.background.vectors:
        return None
    direction = index.spaces[WORDS].reduction.direction(evidence.words)
    usual = np.sqrt(np.mean((lesson.background.vectors[WORDS] @ direction) ** 2)).clip(1e-6)
    return direction * (WORDS_PER_SPREAD / usual)


def _prior(lineup: Lineup, words: Floats | None) -> Floats:
    return np.zeros(len(lineup), np.float32) if words is None else lineup.vectors[WORDS][:, 0] @ words


def _precision(kernels: Floats, trust: Floats) -> Floats:
    return np.linalg.inv(np.tensordot(trust, kernels, 1) + NOISE * np.eye(kernels.shape[1], dtype=np.float32))


def _likelier_trust(kernels: Floats, values: Floats, trust: Floats) -> Floats:
    """One step of Fisher scoring on the marginal likelihood, under a log-normal prior about ``trust``."""
    precision = _precision(kernels, trust)
    pulls = precision @ values
    explained = precision @ kernels * trust[:, None, None]
    fit = trust * (kernels @ pulls @ pulls) * len(values) / (pulls @ values)
    gradient = (fit - np.trace(explained, axis1=1, axis2=2)) / 2
    information = np.tensordot(explained, explained, ([1, 2], [2, 1])) / 2
    step = np.linalg.solve(information + np.eye(len(trust)) / TRUST_SPREAD**2, gradient)
    trust = trust * np.exp(step.clip(-2, 2), dtype=np.float32)
    return trust / trust.sum()
