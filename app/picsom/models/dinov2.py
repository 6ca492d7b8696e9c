"""DINOv2-small (Oquab et al.), for a grid of patches of any shape."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Literal

import numpy as np
from PIL import Image

from picsom.arrays import Floats, Pixels
from picsom.models.embedding import Embedding
from picsom.models.model import Files, Model
from picsom.models.source import WEIGHTS, Source
from picsom.models.transformer import BLOCKS, Block, Grid, PatchProjection, Weights

TRAINED_SIDE = 37
"""Patches along each side of the grid that the position embeddings were learnt for."""


class Dinov2:
    name = "image"
    gelu: Literal["none", "tanh"] = "none"

    def __init__(self, files: Files) -> None:
        self._weights = weights = Weights(files[WEIGHTS])
        self._project = PatchProjection(
            weights.under("embeddings.patch_embeddings.projection"),
            [0.485, 0.456, 0.406],
            [0.229, 0.224, 0.225],
            Image.Resampling.BICUBIC,
        )
        positions = weights["embeddings.position_embeddings"][0]
        self._class_token = weights["embeddings.cls_token"][0] + positions[0]
        trained = positions[1:].reshape(TRAINED_SIDE, TRAINED_SIDE, -1)
        self._positions_for = lru_cache(32)(partial(_resized, trained))
        self._final_norm = weights.norm("layernorm")

    def blocks(self) -> Iterator[Block]:
        for number in range(BLOCKS):
            layer = self._weights.under(f"encoder.layer.{number}")
            yield Block(
                attention_norm=layer.norm("norm1"),
                projections=layer.under("attention.attention").linear("query", "key", "value"),
                attention_output=layer.linear("attention.output.dense").times(layer["layer_scale1.lambda1"]),
                mlp_norm=layer.norm("norm2"),
                expand=layer.linear("mlp.fc1"),
                contract=layer.linear("mlp.fc2").times(layer["layer_scale2.lambda1"]),
            )

    def grid(self, rgb: Pixels, patches: int) -> Grid:
        return patch_grid(rgb.shape[0], rgb.shape[1], patches)

    def tokens(self, rgb: Pixels, grid: Grid) -> Floats:
        return np.concatenate([self._class_token, self._project(rgb, grid) + self._positions_for(grid)])

    def embedding(self, encoded: Floats, grid: Grid) -> Embedding:
        tokens = self._final_norm(encoded)
        return Embedding(tokens[0].copy(), tokens[1:].reshape(*grid, -1))


DINOV2 = Model(
    "dinov2",
    "DINOv2",
    384,
    Source(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        {WEIGHTS: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    ),
    Dinov2,
)


def patch_grid(height: int, width: int, patches: int) -> Grid:
    """Rows and columns in the image's proportions, with about `patches` cells."""
    short = max(1, round(math.sqrt(patches * min(height, width) / max(height, width))))
    long = round(patches / short)
    return (short, long) if height <= width else (long, short)


def _resized(positions: Floats, grid: Grid) -> Floats:
    rows, columns = grid
    by_row = _bicubic(positions, rows)
    return _bicubic(by_row.swapaxes(0, 1), columns).swapaxes(0, 1).reshape(rows * columns, -1)


def _bicubic(values: Floats, size: int) -> Floats:
    """Resize the first of three axes as PyTorch does: by Keys' kernel with a = −0.75, without smoothing."""
    centres = (np.arange(size) + 0.5) * len(values) / size - 0.5
    taps = np.floor(centres).astype(int)[:, None] + [-1, 0, 1, 2]
    distance = np.abs(taps - centres[:, None])
    near, far = np.polyval([1.25, -2.25, 0, 1], distance), np.polyval([-0.75, 3.75, -6, 3], distance)
    shares = np.where(distance <= 1, near, far).astype(np.float32)
    return np.einsum("st,stab->sab", shares, values[taps.clip(0, len(values) - 1)])
