"""What a question is worth: the expected gain in its keyword's F1 (Roy and McCallum's error reduction).

With P images at or above one half and T true ones, F = 2·hits / (P + T). A no on one of those P
adds F / (P + T), and a yes on any other image adds (2 − F) / (P + T). So answers go to rare keywords
first, where each counts for much, and a keyword that is settled or absent gets none.
"""

import numpy as np

from picsom.arrays import Floats

LIKELY = 0.5
SIZE_PRIOR = 5
"""Images added to P + T, so that a keyword with almost none does not take all the questions."""
LEARNING = 0.1
"""The weight of what an answer teaches about other images: p·(1 − p), falling with the labels so far."""


def expected_gains(probabilities: Floats, weights: Floats, members: int, labels: int) -> Floats:
    """For undecided images that each stand for ``weights`` of them, beside the keyword's ``members``."""
    likely = probabilities >= LIKELY
    sizes = 2 * members + weights @ (likely + probabilities) + SIZE_PRIOR
    f1 = 2 * (members + weights @ (likely * probabilities)) / sizes
    corrections = np.where(likely, (1 - probabilities) * f1, probabilities * (2 - f1)) / sizes
    return corrections + LEARNING * probabilities * (1 - probabilities) / (labels + SIZE_PRIOR)
