"""Colour moments (Stricker and Orengo), in HSV."""

import numpy as np

from picsom.arrays import Floats
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.descriptors.sums import raw_moments


def colour_moments(scene: Scene) -> Floats:
    """Each channel's mean, then the roots of its second and third central moments: (nodes, 9).

    The roots put all nine in the channel's own unit, which runs from 0 to 1.
    """
    mean, square, cube = raw_moments(scene.segmentation, scene.hsv)
    variance = np.maximum(square - mean**2, 0)
    third = cube - 3 * mean * square + 2 * mean**3
    return np.hstack([mean, np.sqrt(variance), np.cbrt(third)])


MOMENTS = Descriptor("moments", "Colour moments", 9, from_segments(colour_moments))
