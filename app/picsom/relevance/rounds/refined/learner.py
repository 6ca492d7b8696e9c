"""Gaussian-process regression of the marks (Rasmussen and Williams, section 2.7).

With relevant as y = 1 and nonrelevant as y = 0, an image's score is

    m(x) + Σ_j w_j k_j(x, X) α,    α = (Σ_j w_j k_j(X, X) + σ²I)⁻¹ (y − m(X))

The kernel weights w start from their priors, and move towards those that make the marks most likely.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.feedback import Feedback, Objects
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.detectors import Detectors
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.rounds.refined.hyperparameters import FITTED, Hyperparameters
from picsom.relevance.rounds.refined.kernels import Kernel, gram, kernels_for
from picsom.relevance.rounds.refined.prior_mean import TERMS, PriorMean
from picsom.relevance.rounds.refined.training_set import TrainingSet
from picsom.relevance.sampling import spread

LOG_WEIGHT_DEVIATION = 1.0
"""The prior's standard deviation for the logarithm of a kernel's weight."""
MARKS_FOR_WEIGHTS = 128
ROWS_AT_A_TIME = 48
KERNEL_SLOPE = 0.6
"""The derivative of a kernel by the cosine, among images that are somewhat alike."""


@dataclass(frozen=True)
class Learner:
    index: Index
    training_set: TrainingSet
    prior_mean: PriorMean
    amplitudes: Floats
    """Of the prior mean's terms."""
    kernels: list[Kernel]
    kernel_weights: Floats
    marked: list[Floats]
    """The marked images' features in each kernel."""
    dual_coef: Floats
    """α"""
    held_out: Floats
    """Each mark's leave-one-out score: y_i − α_i / [(K + σ²I)⁻¹]_ii."""

    @classmethod
    def fit(
        cls, index: Index, feedback: Feedback, objects: Objects, constants: Hyperparameters = FITTED
    ) -> "Learner":
        training_set = TrainingSet.of(index, feedback, objects)
        labels, background = training_set.labels, training_set.background
        prior_mean = PriorMean.fit(index, feedback, training_set)
        amplitudes = np.array([constants.amplitudes[term] for term in TERMS], np.float32)
        kernels = kernels_for(
            index, background, _attention(prior_mean.linear(amplitudes.clip(0)), background)
        )
        weights = prior_weights(
            [kernel.name for kernel in kernels], specificity(feedback, training_set), constants
        )
        marked = [kernel.features(training_set.marked) for kernel in kernels]
        grams = np.array([gram(features, features) for features in marked])
        residuals = labels - prior_mean.on_marks @ amplitudes
        weights = adapted_weights(grams, labels, residuals, weights, constants.noise)
        precision = noisy_inverse(grams, weights, constants.noise)
        dual_coef = precision @ residuals
        held_out = labels - dual_coef / precision.diagonal()
        return cls(index, training_set, prior_mean, amplitudes, kernels, weights, marked, dual_coef, held_out)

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
        scores = self.prior_mean.terms(batch) @ self.amplitudes
        for kernel, marked, dual_coef in self._terms():
            scores += gram(kernel.features(batch), marked) @ dual_coef
        # A matrix product rounds each row in its own way, which must not part equal images.
        return scores.round(5)

    def scores(self, rows: Ints) -> Floats:
        scores = np.empty(len(rows), np.float32)
        for places, batch in self._batches(rows):
            scores[places] = self.scores_of(batch)
        return scores

    @cached_property
    def _leaf_detector(self) -> Detectors:
        """The score's gradient in the segment spaces, roughly: a kernel counts as if it were linear."""
        linear = self.prior_mean.linear(self.amplitudes)
        weights = (
            {key: one for key, one in linear.weights.items() if key.kind == "segments"} if linear else {}
        )
        for kernel, marked, dual_coef in self._terms():
            if kernel.key.kind == "segments":
                slope = KERNEL_SLOPE * (dual_coef @ marked * kernel.scales)[:, None]
                weights[kernel.key] = weights.get(kernel.key, 0) + slope
        return Detectors.of(weights)

    def contribution(self, key: SpaceKey, objects: Floats) -> Floats:
        """Roughly what each of (n, dimensions) images or leaves of one space adds to its image's score."""
        if key.kind == "segments":
            return objects @ self._leaf_detector.weights[key][:, 0]
        marked, dual_coef = next(term[1:] for term in self._terms() if term[0].key == key)
        contribution = gram(objects, marked) @ dual_coef
        if (linear := self.prior_mean.linear(self.amplitudes)) and key in linear.weights:
            contribution += objects @ linear.weights[key][:, 0]
        return contribution

    def leaf_contributions(self, rows: Ints) -> Floats:
        """(rows, leaves): summed over the segment spaces, and standardised over the library's leaves."""
        usual = self._leaf_detector.of_leaves(self.training_set.background)
        sums = np.concatenate([self._leaf_detector.of_leaves(batch) for _, batch in self._batches(rows)])
        return (sums[..., 0] - usual.mean()) / usual.std().clip(1e-6)

    def shares(self) -> dict[SpaceKey, float]:
        """Each space's kernel weight. Before any mark, the text spaces have it all."""
        shares = dict.fromkeys(self.keys, 0.0)
        for kernel, weight in zip(self.kernels, self.kernel_weights.tolist(), strict=True):
            if len(self.dual_coef) or self.index.spaces[kernel.key].role == "text":
                shares[kernel.key] += weight
        return {key: share / (sum(shares.values()) or 1) for key, share in shares.items()}


def _attention(detector: Detectors | None, background: FeatureBatch) -> Detectors | None:
    """The detector, scaled so that its responses to the library's leaves have unit variance."""
    if detector is None or not (deviation := detector.of_leaves(background).std()):
        return None
    return Detectors.of({key: weights / deviation for key, weights in detector.weights.items()})


def specificity(feedback: Feedback, training_set: TrainingSet) -> float:
    """How plainly the query says what is meant: 0 with whole images, 1 with words or a very small box."""
    if feedback.words is not None:
        return 1.0
    return (
        1 - float(training_set.marked.areas[training_set.pointed, 0].mean())
        if len(training_set.pointed)
        else 0.0
    )


def prior_weights(names: list[str], specificity: float, constants: Hyperparameters) -> Floats:
    """Of the kernels with these names."""
    counts, gain = Counter(names), constants.attention_gain**specificity
    weights = np.array(
        [constants.kernel_weights[name] / counts[name] * gain ** (name == "attention") for name in names],
        np.float32,
    )
    return weights / weights.sum()


def noisy_inverse(grams: Floats, weights: Floats, noise: float) -> Floats:
    """(Σ_j w_j K_j + σ²I)⁻¹"""
    return np.linalg.inv(np.tensordot(weights, grams, 1) + noise * np.eye(grams.shape[1], dtype=np.float32))


def adapted_weights(grams: Floats, labels: Bools, residuals: Floats, weights: Floats, noise: float) -> Floats:
    """A Fisher scoring step on the marginal likelihood in log w, with a normal prior about ``weights``."""
    if labels.all() or not labels.any():
        return weights
    some = spread(len(labels), MARKS_FOR_WEIGHTS)
    grams, residuals = grams[:, some][:, :, some], residuals[some]
    precision = noisy_inverse(grams, weights, noise)
    dual_coef = precision @ residuals
    explained = precision @ grams * weights[:, None, None]
    fit = weights * (grams @ dual_coef @ dual_coef) * len(residuals) / (dual_coef @ residuals)
    gradient = (fit - np.trace(explained, axis1=1, axis2=2)) / 2
    information = np.tensordot(explained, explained, ([1, 2], [2, 1])) / 2
    step = np.linalg.solve(information + np.eye(len(weights)) / LOG_WEIGHT_DEVIATION**2, gradient)
    weights = weights * np.exp(step.clip(-2, 2), dtype=np.float32)
    return weights / weights.sum()
