"""How likely is it that an image shows a keyword which it was not given?"""

import numpy as np
from scipy.special import expit

from picsom.arrays import Bools, Floats

# A logistic regression over three labelled sets, from which keywords were taken away.
BIAS = -3.6
CONTRAST_GAIN = 6.9
TAGGED_PENALTY = 2.15
"""Whoever gave an image other keywords would probably have given it this one too."""


def missing_label_probabilities(
    strengths: Floats, is_tagged: Bools, with_keyword: Floats, without: Floats
) -> Floats:
    """From some images' strengths, and those of samples of the images with the keyword and without."""
    contrast = (strengths - np.median(without)) / max(float(np.median(with_keyword)), 1e-9)
    return expit(BIAS + CONTRAST_GAIN * contrast.clip(-1, 1.5) - TAGGED_PENALTY * is_tagged)
