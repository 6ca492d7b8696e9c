"""Bayesian model averaging over detectors.

Each detector h is a hypothesis that the marks are y = A·r_h + noise, and has the weight
p(h | y) ∝ p(h) · p(y | h).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.detectors import Detectors, leaf_detectors
from picsom.relevance.rounds.refined.kernels import gram
from picsom.relevance.rounds.refined.training_set import TrainingSet
from picsom.relevance.sampling import spread

SLOPE = 0.08
"""A: how much likelier a match is for each standard deviation of a true detector's response."""
MARK_PRECISION = 26.0
"""β: marks vary by far less than the kernels' unit variance."""
MARKS_FOR_LIKELIHOOD = 96
IMAGES_FOR_PARTS = 8
KEPT_PARTS = 32
OWN_RESPONSE = 2.0
"""What a leaf's detector is taken to give for its own image, where the true response proves nothing."""
BOX_LOG_PRIOR = 3.0
"""Of a box as a whole, beside each leaf in it."""


@dataclass(frozen=True)
class Mixture:
    detectors: Detectors
    weights: Floats
    on_marks: Floats
    """(marks, detectors): the responses to the training set."""


@dataclass(frozen=True)
class MarginalLikelihood:
    """Of the marks, given a detector's responses r as the mean and the image kernels K as the covariance:

    log p(y | h) = β (A·yᵀC⁻¹r − A²·rᵀC⁻¹r / 2) + constant, with C = K + I
    """

    places: Ints
    """The marks that count."""
    labels: Bools
    precision: Floats

    @classmethod
    def of(cls, training_set: TrainingSet) -> "MarginalLikelihood":
        places = spread(len(training_set.labels), MARKS_FOR_LIKELIHOOD)
        wholes = [one[places, 0] for key, one in training_set.marked.vectors.items() if key.kind == "images"]
        covariance = sum(gram(one, one) / len(wholes) for one in wholes) + np.eye(
            len(places), dtype=np.float32
        )
        return cls(places, training_set.labels[places], np.linalg.inv(covariance))

    def log(self, responses: Floats) -> Floats:
        """(detectors,), from the (places, detectors) responses."""
        solved = self.precision @ responses
        fit, size = self.labels.astype(np.float32) @ solved, (solved * responses).sum(0)
        return MARK_PRECISION * SLOPE * (fit - SLOPE / 2 * size)


def likeliest(log_posterior: Floats, count: int) -> tuple[Ints, Floats]:
    """The best hypotheses, and their weights among themselves."""
    best = np.argsort(-log_posterior, kind="stable")[:count]
    return best, softmax(log_posterior[best])


def part_hypotheses(
    index: Index, training_set: TrainingSet, likelihood: MarginalLikelihood
) -> tuple[Mixture, dict[SpaceKey, Floats]]:
    """Each leaf of a relevant image may be what the user means. One that the others share comes to decide.

    Also returns the vectors of the leaves that were kept, the likeliest first.
    """
    marked, relevant = training_set.marked, np.flatnonzero(training_set.labels)
    relevant = relevant[spread(len(relevant), IMAGES_FOR_PARTS)]
    places, slots = np.nonzero(marked.areas[relevant] > 0)
    owners = relevant[places]
    leaves = {key: one[owners, slots] for key, one in marked.vectors.items() if key.kind == "segments"}
    detectors = leaf_detectors(index, leaves, training_set.background)

    def responses(chosen: Ints, marks: Ints) -> Floats:
        batch = marked if len(marks) == len(marked) else marked[marks]
        return np.where(marks[:, None] == owners[chosen], np.float32(OWN_RESPONSE), detectors[chosen](batch))

    log_prior = BOX_LOG_PRIOR * (np.isin(owners, training_set.pointed) & (slots == 0))
    counted = responses(np.arange(len(owners)), likelihood.places)
    best, weights = likeliest(log_prior + likelihood.log(counted), KEPT_PARTS)
    on_marks = counted[:, best] if len(counted) == len(marked) else responses(best, np.arange(len(marked)))
    return Mixture(detectors[best], weights, on_marks), {key: one[best] for key, one in leaves.items()}
