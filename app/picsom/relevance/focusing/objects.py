"""Part a keyword's mask into its objects."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from picsom.arrays import Bools, Floats, Pixels

MOST_OBJECTS = 255
LEAST_SHARE = 0.05
"""Of the largest object's area."""


@dataclass(frozen=True)
class Mask:
    """Where a keyword is in one image, parted into objects."""

    objects: Pixels
    """(height, width): 0 outside, and n on the n-th object."""
    scores: tuple[float, ...]
    """From 0 to 1, one for each object, the highest first."""
    confidence: float
    """From 0 to 1: the overlap that the mask is expected to have with the truth."""

    @property
    def region(self) -> Bools:
        return self.objects > 0


def connected_objects(chance: Floats, confidence: float) -> Mask:
    """Each connected region of pixels that ``chance`` (height, width) gives to the keyword."""
    labels, count = ndimage.label(chance > 0.5, np.ones((3, 3)))
    areas = np.bincount(labels.ravel(), minlength=count + 1)[1:]
    scores = np.bincount(labels.ravel(), chance.ravel(), count + 1)[1:] / areas
    kept = np.flatnonzero(areas >= LEAST_SHARE * areas.max(initial=0))
    kept = kept[np.argsort(-scores[kept], kind="stable")][:MOST_OBJECTS]
    numbers = np.zeros(count + 1, np.uint8)
    numbers[kept + 1] = np.arange(1, len(kept) + 1)
    return Mask(numbers[labels], tuple(scores[kept].tolist()), confidence)
