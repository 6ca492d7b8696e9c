"""Let the keyword shape its segment: cut the image far finer than its leaves, to compete anew."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import cdist

from picsom.arrays import Floats, Ints, Pixels
from picsom.models.embedding import pool
from picsom.relevance.focusing.parts import Parts
from picsom.relevance.reduction import Reduction
from picsom.segmentation.colour import to_lab
from picsom.segmentation.merging import Regions
from picsom.segmentation.oversegmentation import colour_regions

PIECES = 600
LAB_UNIT = 0.035
POSITION_UNIT = 2.0
"""What one Lab unit, and the side of a square image, count for in the distance between pieces."""
BLUR = 0.0045
"""In sides of a square image."""


@dataclass(frozen=True)
class Superpixels:
    """An image in small pieces of even colour, whose borders follow its edges."""

    labels: Ints
    """(height, width), uint16"""
    tokens: Floats
    """(pieces, dimensions), float16: the mean patch token under each piece."""
    looks: Floats
    """(pieces, 5): colour and place."""
    areas: Floats

    @classmethod
    def cut(cls, rgb: Pixels, tokens: Floats) -> "Superpixels":
        lab = to_lab(rgb)
        labels = colour_regions(lab, PIECES)
        places = np.moveaxis(np.indices(labels.shape), 0, 2) / np.sqrt(labels.size)
        looks = np.concatenate([LAB_UNIT * lab, POSITION_UNIT * places], axis=2, dtype=np.float32)
        pieces = Regions.of(labels, looks)
        return cls(
            labels.astype(np.uint16),
            pool(tokens, labels, len(pieces.sizes)).astype(np.float16),
            pieces.sums / pieces.sizes[:, None],
            (pieces.sizes / labels.size).astype(np.float32),
        )

    def parts(self, reduction: Reduction) -> Parts:
        distances = cdist(self.looks, self.looks, "sqeuclidean").astype(np.float32)
        return Parts.of(reduction.apply(self.tokens.astype(np.float32))[None], self.areas[None], distances)

    def paint(self, values: Floats) -> Floats:
        """(height, width), from one value for each piece, with the pieces' corners rounded off."""
        return ndimage.gaussian_filter(values[self.labels], BLUR * np.sqrt(self.labels.size))

    def fitted(self, labels: Pixels) -> Pixels:
        """Another label map of the image, brought to this one's size."""
        height, width = self.labels.shape
        return np.asarray(Image.fromarray(labels).resize((width, height), Image.Resampling.NEAREST))
