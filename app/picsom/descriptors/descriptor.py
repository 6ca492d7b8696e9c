"""The one interface of all descriptors, for whole images and for segments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from picsom.arrays import Floats, Ints, Pixels
from picsom.descriptors.cutout import Cutout, cut_out
from picsom.descriptors.disk import silhouettes
from picsom.models import Model
from picsom.models.embedding import Embedding
from picsom.segmentation.colour import to_hsv, to_lab
from picsom.segmentation.tree import Segmentation


@dataclass(frozen=True)
class Scene:
    """A segmented image, as descriptors get it. What several of them need is computed once."""

    rgb: Pixels
    """(height, width, 3), sRGB, of the same size as the segmentation's labels."""
    segmentation: Segmentation
    embeddings: Mapping[str, Embedding] = field(default_factory=dict)
    """Each network's output for the image, by the network's name."""

    @cached_property
    def lab(self) -> Floats:
        return to_lab(self.rgb)

    @cached_property
    def hsv(self) -> Floats:
        return to_hsv(self.rgb)

    @cached_property
    def luma(self) -> Ints:
        """(height, width): the Y of YIQ and YCbCr in thousandths of a grey level, so that ties are exact."""
        red, green, blue = (self.rgb[..., channel].astype(np.int32) for channel in range(3))
        return 299 * red + 587 * green + 114 * blue

    @cached_property
    def cutouts(self) -> list[Cutout]:
        return cut_out(self.segmentation)

    @cached_property
    def silhouettes(self) -> Floats:
        """(nodes, cells): each segment's shape, fitted inside the unit disk."""
        return silhouettes([cutout.mask for cutout in self.cutouts])


class Description(NamedTuple):
    image: Floats
    """(dimensions,), float32"""
    segments: Floats
    """(nodes, dimensions), float32, composites included."""


@dataclass(frozen=True)
class Descriptor:
    name: str
    title: str
    dimensions: int
    describe: Callable[[Scene], Description]
    pooled: bool = False
    """A composite's vector is the area-weighted mean of its leaves', so it need not be stored."""
    network: Model | None = None
    """The model whose embedding it needs."""


def from_segments(vectors: Callable[[Scene], Floats]) -> Callable[[Scene], Description]:
    """Turn a function that gives every node's vector into ``describe``. The image is the root node."""
    return partial(_root_as_image, vectors)


def _root_as_image(vectors: Callable[[Scene], Floats], scene: Scene) -> Description:
    segments = vectors(scene).astype(np.float32)
    return Description(segments[-1], segments)
