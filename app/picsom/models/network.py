"""Runs a pretrained model on images, and on texts."""

from collections import defaultdict
from collections.abc import Sequence
from threading import Lock

import numpy as np
from cachetools import cached

from picsom.arrays import Floats, Pixels
from picsom.models.embedding import Embedding
from picsom.models.engines import open_encoder
from picsom.models.model import ImageTower, Model, TextTower
from picsom.models.runtime import Runtime, Watch
from picsom.models.transformer import Encoder


class Network:
    """Safe to call from several threads. Each tower is loaded when it is first used."""

    def __init__(self, model: Model, runtime: Runtime) -> None:
        self._model, self._runtime = model, runtime
        self._files = {file: model.source.fetch(file, runtime.folder) for file in model.source.digests}
        self._loading = Lock()
        self._image: tuple[ImageTower, Encoder] | None = None
        self._text: tuple[TextTower, Encoder] | None = None

    def embed(self, rgb: Pixels, patches: int = 256) -> Embedding:
        """Describe a whole (height, width, 3) sRGB image, in about `patches` tokens if the tower can vary."""
        return self.embed_many([rgb], patches)[0]

    def embed_many(self, images: Sequence[Pixels], patches: int = 256) -> list[Embedding]:
        """As `embed` for each image. Those with as many patches form a batch, which a GPU runs at once."""
        tower, encode = self._image_tower()
        grids = [tower.grid(rgb, patches) for rgb in images]
        batches = defaultdict(list)
        for index, (rows, columns) in enumerate(grids):
            batches[rows * columns].append(index)
        encoded: dict[int, Floats] = {}
        for batch in batches.values():
            tokens = np.stack([tower.tokens(images[index], grids[index]) for index in batch])
            encoded.update(zip(batch, encode(tokens), strict=True))
        return [tower.embedding(encoded[index], grid) for index, grid in enumerate(grids)]

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """(texts, dimensions), of unit length. The cosine with an image's vector says how well they match."""
        tower, encode = self._text_tower()
        return tower.vectors(encode(np.stack([tower.tokens(text) for text in texts])))

    def _image_tower(self) -> tuple[ImageTower, Encoder]:
        with self._loading:
            if self._image is None:
                tower = self._model.image_tower(self._files)
                self._image = tower, open_encoder(self._model.source, tower, self._runtime)
            return self._image

    def _text_tower(self) -> tuple[TextTower, Encoder]:
        assert self._model.text_tower, f"{self._model.title} reads no text"
        with self._loading:
            if self._text is None:
                tower = self._model.text_tower(self._files)
                self._text = tower, open_encoder(self._model.source, tower, self._runtime)
            return self._text


@cached({}, key=lambda model, runtime: (model.source.pinned, runtime), lock=Lock())
def load(model: Model, runtime: Runtime) -> Network:
    """A process loads each network once."""
    return Network(model, runtime)


def prepare(model: Model, runtime: Runtime, watch: Watch = lambda *_: None) -> None:
    """Fetch a model, and build or compile what runs it, so that workers and queries find that cached."""
    for file in model.source.digests:
        model.source.fetch(file, runtime.folder, watch)
    network = Network(model, runtime)
    network.embed(np.zeros((1, 1, 3), np.uint8), patches=1)
    if model.text_tower:
        network.embed_texts([model.name])
