"""Show parts of one image to the networks, and keep on disk what they saw."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from picsom import models
from picsom.arrays import Floats, Pixels
from picsom.errors import InputError
from picsom.files.decoding import DecodedImage, decode
from picsom.indexing.describing import shrunk
from picsom.models.embedding import Embedding
from picsom.relevance.focusing.superpixels import Window
from picsom.storage.array_cache import ArrayCache, cache_key

MASK_SIDE = 640
CLOSE_UP_SOURCE_SIDE = 1600
"""Enough for the smallest close-up to have a pixel for each that a network reads."""

Decode = Callable[[Path, int], DecodedImage]


@dataclass(frozen=True)
class ImageSource:
    pixel_hash: str
    size: tuple[int, int]
    """Of the upright image."""
    original: Path | None
    thumbnail: bytes
    """Stands in while the original is out of reach."""

    def decoded(self, longest: int, decode_file: Decode = decode) -> tuple[Image.Image, bool]:
        """The image, and whether it is from the original."""
        if self.original:
            try:
                return decode_file(self.original, longest).image, True
            except InputError:
                pass
        return decode(self.thumbnail, longest).image, False


@dataclass(frozen=True)
class Networks:
    segmenting: models.Model | None
    text: models.Model | None
    runtime: models.Runtime
    tokens: ArrayCache


class ImageViewer:
    """A ``shaping.Viewer``."""

    def __init__(self, source: ImageSource, networks: Networks, decode_file: Decode = decode) -> None:
        self._source, self._networks = source, networks
        self._image, self.is_original = source.decoded(CLOSE_UP_SOURCE_SIDE, decode_file)
        self._seen: dict[str, Floats] = {}

    @cached_property
    def rgb(self) -> Pixels:
        return np.array(shrunk(self._image, MASK_SIDE))

    def crop(self, window: Window) -> Image.Image:
        scales = np.divide(self._image.size, self.rgb.shape[1::-1])
        left, top, right, bottom = np.rint(np.multiply(window, np.tile(scales, 2))).astype(int).tolist()
        return self._image.crop((left, top, right, bottom))

    def tokens(self, window: Window, patches: int) -> Floats:
        return self._read(self._networks.segmenting, window, patches, lambda embedding: embedding.tokens)

    def text_tokens(self, window: Window) -> Floats:
        return self._read(self._networks.text, window, 0, _each_patch_pooled)

    def _read(
        self,
        model: models.Model | None,
        window: Window,
        patches: int,
        read_out: Callable[[Embedding], Floats],
    ) -> Floats:
        assert model
        key = cache_key(
            model.source.pinned, self._source.pixel_hash, self._image.size, self.is_original, window, patches
        )
        if key not in self._seen:
            if (stored := self._networks.tokens.get(key)) is None:
                network = models.load(model, self._networks.runtime)
                tokens = read_out(network.embed(np.asarray(self.crop(window)), patches))
                steps = np.abs(tokens).max((0, 1)).clip(1e-9) / 127
                stored = {"codes": np.rint(tokens / steps).astype(np.int8), "steps": steps.astype(np.float32)}
                self._networks.tokens.put(key, stored)
            self._seen[key] = stored["codes"] * stored["steps"]
        return self._seen[key]


def _each_patch_pooled(embedding: Embedding) -> Floats:
    """The network's pooling head on each patch alone, which brings it into the space of texts."""
    rows, columns, _ = embedding.tokens.shape
    return embedding.regions(np.arange(rows * columns).reshape(rows, columns), rows * columns).reshape(
        rows, columns, -1
    )
