"""Gaussian-process regression of the marks, on a weighted sum of the aspects' kernels.

Relevant is 1 and nonrelevant 0. The prior mean is 0, or what the query's words say. The weights start
from ``guesses`` and move towards those that make the marks most likely.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.feedback import WORDS, Feedback, Objects
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.rounds.refined.kernel_priors import prior_kernels
from picsom.relevance.rounds.refined.kernels import Kernel
from picsom.relevance.rounds.refined.training_set import TrainingSet
from picsom.relevance.sampling import spread

NOISE = 0.8
"""The variance of a mark about the true value. Being large, it lets no single mark decide."""
LOG_WEIGHT_DEVIATION = 1.0
"""The prior's standard deviation for the logarithm of an aspect's weight."""
MARKS_FOR_WEIGHTS = 128
WORDS_PER_SPREAD = 0.11
"""The prior mean of an image that fits the words one standard deviation better than the usual one."""
ROWS_AT_A_TIME = 48


@dataclass(frozen=True)
class Learner:
    index: Index
    training_set: TrainingSet
    kernels: list[Kernel]
    kernel_weights: Floats
    """Each aspect's weight."""
    marked: list[Floats]
    """The marked images' traits in each aspect."""
    dual_coef: Floats
    """Each mark's coefficient."""
    held_out: Floats
    """Each mark's score, had it been left out."""
    words: Floats | None
    """The direction in which the prior mean grows."""

    @classmethod
    def fit(cls, index: Index, feedback: Feedback, objects: Objects) -> "Learner":
        training_set = TrainingSet.of(index, feedback, objects)
        kernels, kernel_weights = prior_kernels(index, training_set)
        marked = [kernel.features(training_set.marked) for kernel in kernels]
        grams = np.array(
            [one.gram(features, features) for one, features in zip(kernels, marked, strict=True)]
        )
        words = _words_direction(index, feedback, training_set)
        surprises = training_set.labels - _prior(training_set.marked, words)
        if training_set.labels.any() and not training_set.labels.all():
            some = spread(len(surprises), MARKS_FOR_WEIGHTS)
            kernel_weights = _fisher_scoring_step(grams[:, some][:, :, some], surprises[some], kernel_weights)
        precision = _precision(grams, kernel_weights)
        dual_coef = precision @ surprises
        held_out = training_set.labels - dual_coef / precision.diagonal()
        return cls(index, training_set, kernels, kernel_weights, marked, dual_coef, held_out, words)

    @property
    def keys(self) -> list[SpaceKey]:
        return list(self.training_set.marked.vectors)

    def _terms(self) -> Iterator[tuple[Kernel, Floats, Floats]]:
        return zip(self.kernels, self.marked, self.kernel_weights[:, None] * self.dual_coef, strict=True)

    def _batches(self, rows: Ints) -> Iterator[tuple[slice, FeatureBatch]]:
        """A few at a time, so that their vectors stay in the cache."""
        for start in range(0, len(rows), ROWS_AT_A_TIME):
            places = slice(start, start + ROWS_AT_A_TIME)
            yield places, FeatureBatch.of_rows(self.index, self.keys, rows[places])

    def scores_of(self, batch: FeatureBatch) -> Floats:
        scores = _prior(batch, self.words)
        for kernel, marked, dual_coef in self._terms():
            scores += kernel.gram(kernel.features(batch), marked) @ dual_coef
        # A matrix product rounds each row in its own way, which must not part equal images.
        return scores.round(5)

    def scores(self, rows: Ints) -> Floats:
        scores = np.empty(len(rows), np.float32)
        for places, batch in self._batches(rows):
            scores[places] = self.scores_of(batch)
        return scores

    def contribution(self, key: SpaceKey, objects: Floats) -> Floats:
        """Roughly what each of (n, dimensions) objects of one space adds to its image's score."""
        contribution = np.zeros(len(objects), np.float32)
        if key == WORDS and self.words is not None:
            contribution += objects @ self.words
        for kernel, marked, dual_coef in self._terms():
            if kernel.key == key:
                contribution += kernel.contribution(objects, marked, dual_coef)
        return contribution

    def leaf_contributions(self, rows: Ints) -> Floats:
        """(rows, leaves): each leaf's worth, over all the segment spaces."""
        contribution = np.zeros((len(rows), self.index.leaves), np.float32)
        for places, batch in self._batches(rows):
            for key, leaves in batch.vectors.items():
                if key.kind == "segments":
                    contribution[places] += self.contribution(
                        key, leaves.reshape(-1, leaves.shape[2])
                    ).reshape(leaves.shape[:2])
        return contribution

    def shares(self) -> dict[SpaceKey, float]:
        shares = dict.fromkeys(self.keys, 0.0)
        for kernel, kernel_weights in zip(
            self.kernels, self.kernel_weights * bool(len(self.dual_coef)), strict=True
        ):
            shares[kernel.key] += float(kernel_weights)
        if self.words is not None:
            shares[WORDS] += 1 / (1 + int(self.training_set.labels.sum()))
        total = sum(shares.values())
        return {key: share / total for key, share in shares.items()}


def _words_direction(index: Index, feedback: Feedback, training_set: TrainingSet) -> Floats | None:
    if feedback.words is None or WORDS not in training_set.background.vectors:
        return None
    direction = index.spaces[WORDS].reduction.direction(feedback.words)
    usual = np.sqrt(np.mean((training_set.background.vectors[WORDS] @ direction) ** 2)).clip(1e-6)
    return direction * (WORDS_PER_SPREAD / usual)


def _prior(batch: FeatureBatch, words: Floats | None) -> Floats:
    return np.zeros(len(batch), np.float32) if words is None else batch.vectors[WORDS][:, 0] @ words


def _precision(grams: Floats, kernel_weights: Floats) -> Floats:
    return np.linalg.inv(
        np.tensordot(kernel_weights, grams, 1) + NOISE * np.eye(grams.shape[1], dtype=np.float32)
    )


def _fisher_scoring_step(grams: Floats, values: Floats, kernel_weights: Floats) -> Floats:
    """One step of Fisher scoring on the marginal likelihood, under a log-normal prior about ``trust``."""
    precision = _precision(grams, kernel_weights)
    dual_coef = precision @ values
    explained = precision @ grams * kernel_weights[:, None, None]
    fit = kernel_weights * (grams @ dual_coef @ dual_coef) * len(values) / (dual_coef @ values)
    gradient = (fit - np.trace(explained, axis1=1, axis2=2)) / 2
    information = np.tensordot(explained, explained, ([1, 2], [2, 1])) / 2
    step = np.linalg.solve(information + np.eye(len(kernel_weights)) / LOG_WEIGHT_DEVIATION**2, gradient)
    kernel_weights = kernel_weights * np.exp(step.clip(-2, 2), dtype=np.float32)
    return kernel_weights / kernel_weights.sum()
