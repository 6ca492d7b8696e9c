"""Runs a pretrained network on images, and on words."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from safetensors import safe_open

from picsom.arrays import Floats, Pixels
from picsom.models.dinov2 import Dinov2
from picsom.models.embedding import Embedding
from picsom.models.engines import open_encoder
from picsom.models.runtime import Runtime
from picsom.models.siglip import SiglipImage, SiglipText
from picsom.models.source import SOURCES, TOKENIZER, WEIGHTS
from picsom.models.transformer import Encoder, Weights

IMAGE_TOWERS: dict[str, type[Dinov2 | SiglipImage]] = {"dinov2": Dinov2, "siglip": SiglipImage}


class Network:
    """Safe to call from several threads. Each tower is loaded when it is first used."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self._name, self._runtime, self._source = name, runtime, SOURCES[name]
        self._files = {file: self._source.fetch(file, runtime.folder) for file in self._source.digests}
        self._weights = Weights(self._read)

    def embed(self, rgb: Pixels, patches: int = 256) -> Embedding:
        """Describe a whole (height, width, 3) sRGB image. DINOv2 makes about `patches` tokens of it."""
        return self.embed_many([rgb], patches)[0]

    def embed_many(self, images: Sequence[Pixels], patches: int = 256) -> list[Embedding]:
        """As `embed` for each image. Those with as many patches form a batch, which a GPU runs at once."""
        tower, encode = self._image
        grids = [tower.grid(rgb, patches) for rgb in images]
        batches = defaultdict(list)
        for index, (rows, columns) in enumerate(grids):
            batches[rows * columns].append(index)
        encoded: dict[int, Floats] = {}
        for batch in batches.values():
            tokens = np.stack([tower.tokens(images[index], grids[index]) for index in batch])
            encoded.update(zip(batch, encode(tokens), strict=True))
        return [tower.embedding(encoded[index], grid) for index, grid in enumerate(grids)]

    def embed_words(self, text: str) -> Floats:
        """SigLIP's unit vector for a phrase. Its cosine with an image's vector says how well they match."""
        tower, encode = self._text
        return tower.vector(encode(tower.tokens(text)[None])[0])

    @cached_property
    def _image(self) -> tuple[Dinov2 | SiglipImage, Encoder]:
        tower = IMAGE_TOWERS[self._name](self._weights)
        return tower, open_encoder(self._source, tower, self._runtime)

    @cached_property
    def _text(self) -> tuple[SiglipText, Encoder]:
        tower = SiglipText(self._weights, self._files[TOKENIZER])
        return tower, open_encoder(self._source, tower, self._runtime)

    def _read(self, tensor: str) -> Floats:
        # Opened for each tensor, so that the file's pages do not stay mapped into every worker.
        with safe_open(self._files[WEIGHTS], framework="numpy") as checkpoint:
            return checkpoint.get_tensor(tensor)
