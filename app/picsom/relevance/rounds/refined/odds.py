"""From scores to probabilities, and to the number of matches that are left."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from picsom.arrays import Bools, Floats
from picsom.relevance.evidence import Remaining

PRIOR = np.array([-4.0, 9.0])
PRIOR_SPREAD = np.array([0.7, 2.0])
RANGE = 2.0


@dataclass(frozen=True)
class Odds:
    coefficients: Floats

    @classmethod
    def fit(cls, held_out: Floats, labels: Bools) -> "Odds":
        """Platt scaling under a Gaussian prior."""
        terms, coefficients = np.c_[np.ones(len(labels)), held_out], PRIOR
        for _ in range(20):
            gradient = (
                terms.T @ (labels - expit(terms @ coefficients)) - (coefficients - PRIOR) / PRIOR_SPREAD**2
            )
            coefficients = coefficients + np.linalg.solve(
                terms.T @ terms / 4 + np.diag(PRIOR_SPREAD**-2), gradient
            )
        return cls(coefficients)

    def probabilities(self, scores: Floats) -> Floats:
        return expit(self.coefficients[0] + self.coefficients[1] * scores)

    def remaining(self, scores: Floats, sampled: Floats, weight: Floats) -> Remaining:
        chances = self.probabilities(scores)
        expected = chances.sum() + weight @ self.probabilities(sampled)
        most = len(scores) + weight.sum()
        dry = bool(np.sort(chances)[-20:].sum() < 0.7)
        return Remaining(round(expected), int(expected / RANGE), round(min(expected * RANGE + 1, most)), dry)
