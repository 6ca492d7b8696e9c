"""The one interface of all descriptors, for whole images and for segments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from picsom.arrays import Floats, Pixels
from picsom.models.embedding import Embedding
from picsom.segmentation.tree import Segmentation


@dataclass(frozen=True)
class Scene:
    """A segmented picture, as descriptors get it."""

    rgb: Pixels
    """(height, width, 3), sRGB, of the same size as the segmentation's labels."""
    segmentation: Segmentation
    embeddings: Mapping[str, Embedding] = field(default_factory=dict)
    """Each network's output for the picture, by the network's name."""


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
    network: str | None = None
    """The name of the network whose embedding it needs."""
