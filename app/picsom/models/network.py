"""Runs a pretrained network on pictures."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from picsom.arrays import Pixels
from picsom.models.embedding import Embedding
from picsom.models.runtime import Runtime
from picsom.models.towers import open_session


def patch_grid(height: int, width: int, patches: int) -> tuple[int, int]:
    """Rows and columns in the picture's proportions, with about `patches` cells."""
    short = max(1, round(math.sqrt(patches * min(height, width) / max(height, width))))
    long = round(patches / short)
    return (short, long) if height <= width else (long, short)


class Network:
    """Safe to call from several threads."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self._session = open_session(name, "image", runtime)

    def embed(self, rgb: Pixels, patches: int = 256) -> Embedding:
        """Describe a whole (height, width, 3) sRGB picture with about `patches` tokens."""
        rows, columns = patch_grid(rgb.shape[0], rgb.shape[1], patches)
        pixels = np.asarray(Image.fromarray(rgb).resize((columns * 14, rows * 14), Image.Resampling.BICUBIC))
        image, tokens = self._session.run(["image", "tokens"], {"pixels": pixels[None]})
        return Embedding(image[0], tokens[0].reshape(rows, columns, -1))

    def embed_many(self, pictures: Sequence[Pixels], patches: int = 256) -> list[Embedding]:
        return [self.embed(rgb, patches) for rgb in pictures]
