"""From decoded pixels to segments and vectors, for the library's images and for uploads alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image

from picsom import models
from picsom.arrays import Floats
from picsom.descriptors import DESCRIPTORS, Scene
from picsom.indexing.profiles import Profile
from picsom.models.embedding import Embedding
from picsom.relevance.index import SpaceKey
from picsom.segmentation import Segmentation, segment

THUMBNAIL_SIDE = 400
THUMBNAIL_QUALITY = 82

network = cache(models.load)
"""A process loads each network once."""


@dataclass(frozen=True)
class Described:
    segmentation: Segmentation
    vectors: dict[SpaceKey, Floats]
    """One row in an image space, one for each node in a segment space."""


def shrunk(image: Image.Image, longest: int) -> Image.Image:
    scale = longest / max(image.size)
    if scale >= 1:
        return image
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.BILINEAR)


def as_jpeg(image: Image.Image, quality: int = THUMBNAIL_QUALITY) -> bytes:
    out = BytesIO()
    image.save(out, "JPEG", quality=quality, comment=b"")
    return out.getvalue()


def thumbnail(image: Image.Image) -> bytes:
    return as_jpeg(shrunk(image, THUMBNAIL_SIDE))


def describe(images: Sequence[Image.Image], profile: Profile, runtime: models.Runtime) -> list[Described]:
    pixels = [np.asarray(image) for image in images]
    embeddings = {
        name: network(name, runtime).embed_many(pixels, profile.patches) for name in profile.networks
    }
    return [
        _describe_one(image, {name: of_network[place] for name, of_network in embeddings.items()}, profile)
        for place, image in enumerate(images)
    ]


def _describe_one(image: Image.Image, embeddings: dict[str, Embedding], profile: Profile) -> Described:
    rgb = np.array(shrunk(image, profile.segmented_side))
    tokens = embeddings["dinov2"].tokens if "dinov2" in embeddings else None
    scene = Scene(rgb, segment(rgb, profile.segmenter, tokens), embeddings)
    descriptions = {
        name: DESCRIPTORS[name].describe(scene) for name in {key.descriptor for key in profile.spaces}
    }
    vectors = {
        key: descriptions[key.descriptor].image[None]
        if key.kind == "images"
        else descriptions[key.descriptor].segments
        for key in profile.spaces
    }
    return Described(scene.segmentation, vectors)
