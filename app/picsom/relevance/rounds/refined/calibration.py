"""From scores to probabilities, and to the number of matches that are left.

What a score means depends on the query: where the relevant images are very alike, a middling score is
hopeless, and where they are hard to tell from the rest, it is good. So each query fits a logistic curve of
its own to its marks' leave-one-out scores (Platt scaling). Two linear models, which
benchmarks/fitting/calibration.py fits, correct that curve and turn it into quantiles of the matches left.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.special import expit

from picsom.arrays import Bools, Floats
from picsom.relevance.feedback import Feedback, Remaining
from picsom.relevance.rounds.refined.learner import Learner

FILE = Path(__file__).with_suffix(".json")
PLATT_PRIOR, PLATT_DEVIATIONS = np.array([-3.5, 6.0]), np.array([1.5, 3.0])
"""Of the curve's intercept and slope."""
LEAST_SLOPE = 1.0
QUANTILES = (0.09, 0.5, 0.91)
COUNT_OFFSET = 2
"""The quantiles are those of log(matches left + this)."""
HALF_LIFE = 80
"""In marks, of the recent hit rate."""
LONG_SHOT, MOST_LONG_SHOTS = 0.1, 5000
"""Images below this probability count as no more than so many. No set of the fit was larger, and no mark
tests the curve's tail, which would otherwise grow with the library."""
PAGE = 20
DRY_RECALL = 0.9


@dataclass(frozen=True)
class Coefficients:
    probability: dict[str, float]
    quantiles: list[dict[str, float]]


COEFFICIENTS = Coefficients(**json.loads(FILE.read_bytes()))


def logistic_regression(inputs: Floats, labels: Bools, prior: Floats, deviations: Floats) -> Floats:
    """The mode of the posterior under a normal prior, by Newton's method."""
    precision, weights = np.diag(deviations**-2.0), prior
    for _ in range(12):
        chances = expit(inputs @ weights)
        gradient = inputs.T @ (labels - chances) - precision @ (weights - prior)
        hessian = (inputs.T * chances * (1 - chances)) @ inputs + precision
        weights = weights + np.linalg.solve(hessian, gradient).clip(-2, 2)
    return weights


@dataclass(frozen=True)
class Calibration:
    labels: Bools
    held_out: Floats
    found: int
    marks: int
    """These two count all the marks, of which the learner may have taken only some."""
    outcomes: Bools
    coefficients: Coefficients = COEFFICIENTS

    @classmethod
    def of(cls, learner: Learner, feedback: Feedback) -> "Calibration":
        found = len(feedback.relevant) + sum(region.relevant for region in feedback.regions)
        marks = len(feedback.relevant) + len(feedback.nonrelevant) + len(feedback.regions)
        outcomes = np.array(feedback.outcomes, bool)
        return cls(learner.training_set.labels, learner.held_out, found, marks, outcomes)

    @cached_property
    def _curve(self) -> Floats:
        """The first mark is left out: as a rule it is the example, which no score chose."""
        inputs = np.c_[np.ones(len(self.held_out)), self.held_out][1:]
        return logistic_regression(inputs, self.labels[1:], PLATT_PRIOR, PLATT_DEVIATIONS)

    def _own_log_odds(self, scores: Floats) -> Floats:
        return self._curve[0] + max(self._curve[1], LEAST_SLOPE) * scores

    def probability_predictors(self, scores: Floats) -> dict[str, Floats]:
        return {
            "one": np.ones(len(scores)),
            "own log odds": self._own_log_odds(scores),
            "1 / √marks": np.full(len(scores), max(self.marks, 1) ** -0.5),
        }

    def probabilities(self, scores: Floats) -> Floats:
        predictors = self.probability_predictors(scores)
        return expit(sum(weight * predictors[name] for name, weight in self.coefficients.probability.items()))

    def count_predictors(self, scores: Floats, weights: Floats) -> dict[str, float]:
        """From the scores of some of the images that are left, and how many of them each stands for."""
        chances, of_found = expit(self._own_log_odds(scores)), self.held_out[self.labels]
        long_shots = chances < LONG_SHOT
        weights = np.where(long_shots, weights / max(weights @ long_shots / MOST_LONG_SHOTS, 1), weights)
        cohesion = of_found.sum() / (len(of_found) + 1)
        # Matches that the other marks would not have put on this page: more of their kind lie below it.
        below = np.count_nonzero(of_found < np.sort(scores)[-PAGE:][0]) * self.found / max(len(of_found), 1)
        recency = 0.5 ** (np.arange(len(self.outcomes))[::-1] / HALF_LIFE)
        return {
            "one": 1.0,
            "log Σp": np.log(weights @ chances + 1),
            "log Σp²": np.log(weights @ chances**2 + 0.2),
            "mean score": float(np.average(scores, weights=weights)),
            "cohesion": cohesion,
            "cohesion × log found": cohesion * np.log(max(self.found, 1)),
            "log found below the page": np.log1p(below),
            "log recent hit rate": np.log((recency @ self.outcomes + 0.2) / (recency.sum() + 1)),
            "share seen": self.marks / (self.marks + weights.sum()),
        }

    def remaining(self, scores: Floats, weights: Floats) -> Remaining:
        """Dry when even the top of the range leaves ``DRY_RECALL``, and the page holds under a match."""
        if not len(scores):
            return Remaining(0, 0, 0, dry=True)
        predictors = self.count_predictors(scores, weights)
        logs = [sum(one[name] * predictors[name] for name in one) for one in self.coefficients.quantiles]
        chances = self.probabilities(scores)
        # In a library far larger than those of the fit, the likely images alone may outnumber its estimate.
        likely = weights @ np.where(chances > 0.5, chances, 0) * np.array([0.25, 0.5, 1.5])
        counts = np.maximum(np.exp(np.sort(logs)) - COUNT_OFFSET, likely).clip(max=weights.sum())
        low, expected, high = np.rint(counts).astype(int).tolist()
        on_page = np.sort(chances)[-PAGE:].sum()
        return Remaining(
            expected, low, high, bool(self.found >= DRY_RECALL * (self.found + high) and on_page < 1)
        )
