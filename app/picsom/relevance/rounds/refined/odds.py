"""From scores to probabilities, and to the number of matches that are left.

What a score means depends on the query: where the relevant pictures are very alike, a middling score is
hopeless, and where they are hard to tell from the rest, it is good. So the curve from score to probability
follows the query's *circumstances*. The coefficients were fitted once, as docs/methods-rounds.md describes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from picsom.arrays import Floats
from picsom.relevance.evidence import Remaining
from picsom.relevance.rounds.refined.learner import Learner

# The columns are the circumstances: one, cohesion, ignorance and floor.
CURVE = np.array([[-2.94, -4.63, -1.04, -8.32], [13.77, -1.39, 4.70, -9.00]])
"""The intercept and the slope of the log odds."""
DECILES = np.array([[1.58, -2.22, -1.07, 0], [1.28, -1.26, -0.65, 0], [1.14, -0.59, -0.12, 0]])
"""The logarithm of the matches left over the sum of the probabilities: first, fifth and ninth decile."""
DOUBT_OF_LONG_SHOTS = np.array([1.01, 0.46, 0.12])
"""How fast each decile falls when that sum is made of small probabilities, which no mark has tested."""
DRY_PAGE, DRY_BELOW = 20, 0.5
"""A search is dry when a page of the best that is left is expected to hold fewer matches than this."""


@dataclass(frozen=True)
class Odds:
    circumstances: Floats

    @classmethod
    def of(cls, learner: Learner) -> "Odds":
        labels = learner.lesson.labels
        cohesion = learner.held_out[labels].sum() / (labels.sum() + 1)
        ignorance = max(len(labels), 1) ** -0.5
        floor = np.median(learner.scores_of(learner.lesson.background))
        return cls(np.array([1, cohesion, ignorance, floor]).clip(0, 1))

    def probabilities(self, scores: Floats) -> Floats:
        intercept, slope = CURVE @ self.circumstances
        return expit(intercept + slope * scores)

    def remaining(self, scores: Floats, weights: Floats) -> Remaining:
        """From the scores of some of the images that are left, and how many of them each stands for."""
        chances = self.probabilities(scores)
        total = float(weights @ chances)
        sureness = weights @ chances**2 / max(total, 1e-12)
        deciles = np.sort(total * np.exp(DECILES @ self.circumstances) * sureness**DOUBT_OF_LONG_SHOTS)
        low, expected, high = np.rint(deciles.clip(max=weights.sum())).astype(int).tolist()
        return Remaining(expected, low, high, bool(np.sort(chances)[-DRY_PAGE:].sum() < DRY_BELOW))
