"""From scores to probabilities, and to the number of matches that are left.

What a score means depends on the query: where the relevant images are very alike, a middling score is
hopeless, and where they are hard to tell from the rest, it is good. So the curve from score to probability
follows the query's *circumstances*. The coefficients were fitted once, as docs/methods-rounds.md describes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from picsom.arrays import Floats
from picsom.relevance.feedback import Remaining
from picsom.relevance.rounds.refined.learner import Learner

# The columns are the circumstances: one, cohesion, ignorance and floor.
CURVE = np.array([[-3.05, -4.82, -0.99, -7.90], [14.48, -1.59, 4.07, -10.86]])
"""The intercept and the slope of the log odds."""
DECILES = np.array([[1.38, -2.13, -1.03, -0.18], [0.51, -0.63, -0.08, 1.74], [0.9, -0.3, 0, 0]])
"""The logarithm of the matches left over the sum of the probabilities: first, fifth and ninth decile."""
DOUBT_OF_LONG_SHOTS = np.array([0.87, 0.24, 0])
"""How fast each decile falls when that sum is made of small probabilities, which no mark has tested."""
PER_SURPRISE = np.array([0, 0.81, 4])
"""Where matches have turned up that the other marks did not foretell, more of their kind lie unforetold."""
DRY_PAGE, DRY_BELOW = 20, 0.5
"""A search is dry when a page of the best that is left is expected to hold fewer matches than this."""


@dataclass(frozen=True)
class Calibration:
    circumstances: Floats
    surprises: float

    @classmethod
    def of(cls, learner: Learner) -> "Calibration":
        labels = learner.training_set.labels
        foretold = learner.held_out[labels]
        cohesion = foretold.sum() / (len(foretold) + 1)
        ignorance = max(len(labels), 1) ** -0.5
        floor = np.median(learner.scores_of(learner.training_set.background))
        if not labels.all():
            # Where most of the library matches, only the marks show what an unrelated image scores.
            floor = min(floor, learner.held_out[~labels].mean())
        surprises = float(np.sum((1 - foretold[1:]).clip(0) ** 4))
        return cls(np.array([1, cohesion, ignorance, floor]).clip(0, 1), surprises)

    def probabilities(self, scores: Floats) -> Floats:
        intercept, slope = CURVE @ self.circumstances
        return expit(intercept + slope * scores)

    def remaining(self, scores: Floats, weights: Floats) -> Remaining:
        """From the scores of some of the images that are left, and how many of them each stands for."""
        chances = self.probabilities(scores)
        total = float(weights @ chances)
        sureness = float(weights @ chances**2) / total if total else 1
        deciles = total * np.exp(DECILES @ self.circumstances) * sureness**DOUBT_OF_LONG_SHOTS
        deciles = np.sort(deciles + PER_SURPRISE * self.surprises)
        low, expected, high = np.rint(deciles.clip(max=weights.sum())).astype(int).tolist()
        return Remaining(expected, low, high, bool(np.sort(chances)[-DRY_PAGE:].sum() < DRY_BELOW))
