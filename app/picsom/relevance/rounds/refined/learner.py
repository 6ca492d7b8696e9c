"""Gaussian-process regression of the marks, on a weighted sum of the aspects' kernels.

Relevant is 1 and nonrelevant 0. The prior mean is 0, or what the query's words say. The weights start
from ``guesses`` and move towards those that make the marks most likely.
"""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.evidence import WORDS, Evidence, Objects
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.aspects import Aspect
from picsom.relevance.rounds.refined.guesses import aspects_for
from picsom.relevance.rounds.refined.lesson import Lesson, spread
from picsom.relevance.rounds.refined.lineup import Lineup

NOISE = 0.8
"""The variance of a mark about the true value. Being large, it lets no single mark decide."""
TRUST_SPREAD = 1.0
"""The prior's standard deviation for the logarithm of an aspect's weight."""
MARKS_FOR_TRUST = 128
WORDS_PER_SPREAD = 0.15
ROWS_AT_A_TIME = 64


@dataclass(frozen=True)
class Words:
    """The prior mean: how far a picture stands out from the library in the direction of the words."""

    direction: Floats

    @classmethod
    def of(cls, index: Index, words: Floats, background: Ints) -> "Words":
        space = index.spaces[WORDS]
        direction = space.reduction.direction(words)
        usual = np.sqrt(np.mean((space.vectors(background) @ direction) ** 2)).clip(1e-6)
        return cls(direction * (WORDS_PER_SPREAD / usual))


@dataclass(frozen=True)
class Learner:
    index: Index
    lesson: Lesson
    aspects: list[Aspect]
    trust: Floats
    marked: list[Floats]
    """The marked pictures' traits in each aspect."""
    pulls: Floats
    """Each mark's coefficient."""
    held_out: Floats
    """Each mark's score, had it been left out."""
    words: Floats | None

    @classmethod
    def fit(cls, index: Index, evidence: Evidence, objects: Objects) -> "Learner":
        keys = list(index.spaces_of(objects))
        lesson = Lesson.of(index, evidence, objects)
        aspects, trust = aspects_for(index, lesson)
        marked = [aspect.traits(lesson.marked) for aspect in aspects]
        kernels = np.array(
            [aspect.kernel(traits, traits) for aspect, traits in zip(aspects, marked, strict=True)]
        )
        words = (
            None
            if evidence.words is None or WORDS not in keys
            else Words.of(index, evidence.words, lesson.background_rows).direction
        )
        surprises = lesson.labels - _prior(lesson.marked, words)
        if lesson.labels.any() and not lesson.labels.all():
            some = spread(len(surprises), MARKS_FOR_TRUST)
            trust = _likelier_trust(kernels[:, some][:, :, some], surprises[some], trust)
        precision = _precision(kernels, trust)
        pulls = precision @ surprises
        return cls(
            index, lesson, aspects, trust, marked, pulls, lesson.labels - pulls / precision.diagonal(), words
        )

    @property
    def keys(self) -> list[SpaceKey]:
        return list(self.lesson.marked.vectors)

    def scores(self, rows: Ints) -> Floats:
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), ROWS_AT_A_TIME):
            lineup = Lineup.of_rows(self.index, self.keys, rows[start : start + ROWS_AT_A_TIME])
            scores[start : start + len(lineup)] = _prior(lineup, self.words) + sum(
                aspect.kernel(aspect.traits(lineup), marked) @ (trust * self.pulls)
                for aspect, marked, trust in zip(self.aspects, self.marked, self.trust, strict=True)
            )
        return scores

    def worth(self, key: SpaceKey, objects: Floats) -> Floats:
        """Roughly what each of (n, dimensions) objects of one space adds to its picture's score."""
        worth = (
            objects @ self.words
            if key == WORDS and self.words is not None
            else np.zeros(len(objects), np.float32)
        )
        for aspect, marked, trust in zip(self.aspects, self.marked, self.trust, strict=True):
            if aspect.key == key:
                worth += aspect.worth(objects, marked, trust * self.pulls)
        return worth

    def shares(self) -> dict[SpaceKey, float]:
        shares = dict.fromkeys(self.keys, 0.0)
        for aspect, trust in zip(self.aspects, self.trust * bool(len(self.pulls)), strict=True):
            shares[aspect.key] += float(trust)
        if self.words is not None:
            shares[WORDS] += 1 / (1 + int(self.lesson.labels.sum()))
        total = sum(shares.values())
        return {key: share / total for key, share in shares.items()}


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
