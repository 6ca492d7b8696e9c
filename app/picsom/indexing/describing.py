"""From decoded pixels to segments and vectors, for the library's images and for uploads alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from PIL import Image

from picsom import models
from picsom.arrays import Floats
from picsom.descriptors import Scene
from picsom.files.decoding import as_jpeg
from picsom.indexing.profiles import TEXT, Profile, SpacePair
from picsom.models import texts
from picsom.models.embedding import Embedding
from picsom.relevance.index import SpaceKey
from picsom.segmentation import Segmentation, segment
from picsom.storage import image_rows

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

THUMBNAIL_SIDE = 400
THUMBNAIL_QUALITY = 82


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


def thumbnail(image: Image.Image) -> bytes:
    return as_jpeg(shrunk(image, THUMBNAIL_SIDE), THUMBNAIL_QUALITY)


def describe(images: Sequence[Image.Image], profile: Profile, runtime: models.Runtime) -> list[Described]:
    """Segment the images, and describe them in all the profile's spaces."""
    pairs, segmenting = list(profile.pairs.values()), profile.network("segmenting")
    described = []
    for image, embeddings in zip(images, _embed(images, pairs, profile, runtime), strict=True):
        rgb = np.array(shrunk(image, profile.segmented_side))
        tokens = embeddings[segmenting.name].tokens if segmenting else None
        described.append(_describe(Scene(rgb, segment(rgb, profile.segmenter, tokens), embeddings), pairs))
    return described


def describe_segmented(
    images: Sequence[Image.Image],
    segmentations: Sequence[Segmentation],
    pair: SpacePair,
    profile: Profile,
    runtime: models.Runtime,
) -> list[Described]:
    """Describe images that were segmented earlier, in one more pair of spaces."""
    embedded = _embed(images, [pair], profile, runtime)
    return [
        _describe(Scene(np.array(image.resize(tree.labels.shape[::-1])), tree, embeddings), [pair])
        for image, tree, embeddings in zip(images, segmentations, embedded, strict=True)
    ]


def packed_vectors(described: Described, profile: Profile) -> image_rows.Columns:
    columns: image_rows.Columns = {}
    for name in dict.fromkeys(key.descriptor for key in described.vectors):
        descriptor = profile.pairs[name].descriptor
        columns |= image_rows.pack_vectors(descriptor, described.vectors, profile.segmenter.leaves)
    return columns


def packed(
    images: Sequence[Image.Image], profile: Profile, runtime: models.Runtime
) -> list[image_rows.Packed | str]:
    """The first pass: all that the array store keeps of each image, or why it cannot be described."""

    def pack(batch: Sequence[Image.Image]) -> list[image_rows.Packed]:
        leaves = profile.segmenter.leaves
        return [
            image_rows.pack(one.segmentation, packed_vectors(one, profile), thumbnail(image), leaves)
            for image, one in zip(batch, describe(batch, profile.first_pass, runtime), strict=True)
        ]

    return isolating_faults(pack, images)


def isolating_faults(
    work: Callable[[Sequence[Item]], list[Outcome]], batch: Sequence[Item]
) -> list[Outcome | str]:
    """An item on which the work fails gets the reason in place of an outcome, and spoils no other."""
    try:
        return list(work(batch))
    except models.ModelError:
        raise
    except Exception as error:
        if len(batch) == 1:
            return [f"The picture could not be described ({type(error).__name__}: {error})."]
    return [outcome for item in batch for outcome in isolating_faults(work, [item])]


def embed_texts(phrases: Sequence[str], runtime: models.Runtime) -> Floats:
    """(phrases, dimensions): unit vectors, for ``Reduction.direction`` in the spaces of the text role."""
    assert TEXT.descriptor.network
    return texts.embed_texts(TEXT.descriptor.network, phrases, runtime)


def _embed(
    images: Sequence[Image.Image], pairs: Sequence[SpacePair], profile: Profile, runtime: models.Runtime
) -> list[dict[str, Embedding]]:
    """For each image, what each of the pairs' networks makes of it."""
    pixels = [np.asarray(image) for image in images]
    by_network = {
        pair.name: models.load(pair.descriptor.network, runtime).embed_many(pixels, profile.patches)
        for pair in pairs
        if pair.descriptor.network
    }
    return [{name: made[place] for name, made in by_network.items()} for place in range(len(images))]


def _describe(scene: Scene, pairs: Sequence[SpacePair]) -> Described:
    vectors = {}
    for pair in pairs:
        description = pair.descriptor.describe(scene)
        vectors[SpaceKey(pair.name, "images")] = description.image[None]
        vectors[SpaceKey(pair.name, "segments")] = description.segments
    return Described(scene.segmentation, vectors)
