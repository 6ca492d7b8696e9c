"""Average colour: in RGB (Sjöberg et al., section 4.2) and in Lab (Viitaniemi and Laaksonen, section 6.2)."""

import numpy as np

from picsom.arrays import Floats
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.descriptors.sums import raw_moments


def average_rgb(scene: Scene) -> Floats:
    """(nodes, 3), each from 0 to 1."""
    return raw_moments(scene.segmentation, scene.rgb.astype(np.float32))[0] / 255


def average_lab(scene: Scene) -> Floats:
    """(nodes, 3), in hundreds of CIE L*a*b* units."""
    return raw_moments(scene.segmentation, scene.lab)[0] / 100


RGB = Descriptor("rgb", "Average RGB", 3, from_segments(average_rgb), pooled=True)
LAB = Descriptor("lab", "Average Lab", 3, from_segments(average_lab), pooled=True)
