"""The parts of the pre-norm transformer that DINOv2 and both towers of SigLIP share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np
from PIL import Image
from safetensors import safe_open

from picsom.arrays import Floats, Pixels

BLOCKS = 12
HEAD_WIDTH = 64
EPSILON = 1e-6

Grid = tuple[int, int]
"""Rows and columns of patches."""
Encoder = Callable[[Floats], Floats]
"""Passes float32 (batch, tokens, width) through all of a tower's blocks."""


class Linear(NamedTuple):
    weight: Floats
    """(inputs, outputs)"""
    bias: Floats

    def __call__(self, values: Floats) -> Floats:
        return values @ self.weight + self.bias

    def times(self, factors: Floats) -> "Linear":
        """The same layer with each output scaled."""
        return Linear(self.weight * factors, self.bias * factors)


class Norm(NamedTuple):
    gain: Floats
    bias: Floats

    def __call__(self, values: Floats) -> Floats:
        centred = values - values.mean(axis=-1, keepdims=True)
        return (
            centred / np.sqrt(np.mean(centred**2, axis=-1, keepdims=True) + EPSILON) * self.gain + self.bias
        )


class Block(NamedTuple):
    attention_norm: Norm
    projections: Linear
    """To queries, keys and values, side by side."""
    attention_output: Linear
    mlp_norm: Norm
    expand: Linear
    contract: Linear


class Tower(Protocol):
    """One stack of blocks, with what comes before and after it. Only the blocks need an engine."""

    name: str
    gelu: Literal["none", "tanh"]
    """The approximation that the activation was trained with."""

    def blocks(self) -> Iterator[Block]: ...


@dataclass(frozen=True)
class Weights:
    """A checkpoint's tensors below one prefix, in PyTorch's layout. Each is read when it is asked for."""

    file: Path
    prefix: str = ""

    def __getitem__(self, name: str) -> Floats:
        # Opened for each tensor, so that the file's pages do not stay mapped into every worker.
        with safe_open(self.file, framework="numpy") as checkpoint:
            return checkpoint.get_tensor(self.prefix + name)

    def rows(self, name: str, rows: Iterable[int]) -> Floats:
        """Some rows of a table, without reading the rest."""
        with safe_open(self.file, framework="numpy") as checkpoint:
            table = checkpoint.get_slice(self.prefix + name)
            return np.concatenate([table[row : row + 1] for row in rows])

    def under(self, name: str) -> "Weights":
        return Weights(self.file, f"{self.prefix}{name}.")

    def linear(self, *names: str) -> Linear:
        """One layer, or several of the same input side by side."""
        weight = np.concatenate([self[f"{name}.weight"] for name in names])
        return Linear(weight.T, np.concatenate([self[f"{name}.bias"] for name in names]))

    def norm(self, name: str) -> Norm:
        return Norm(self[f"{name}.weight"], self[f"{name}.bias"])


class PatchProjection:
    """Turns an image into tokens. The pixels' mean and deviation are for a range of 0 to 1."""

    def __init__(
        self, weights: Weights, mean: list[float], deviation: list[float], resampling: Image.Resampling
    ) -> None:
        self._resampling = resampling
        kernel = weights["weight"].transpose(2, 3, 1, 0) / (255 * np.array(deviation))[:, None]
        bias = weights["bias"] - (kernel * 255 * np.array(mean)[:, None]).sum(axis=(0, 1, 2))
        # Whole pixels times multiples of 2⁻³⁶ add up exactly in float64, however BLAS splits the sum among
        # threads. Quantisation would magnify a difference in the last bit.
        self._linear = Linear(np.rint(kernel.reshape(-1, len(bias)) * 2**36) / 2**36, bias)
        self._side = len(kernel)

    def __call__(self, rgb: Pixels, grid: Grid) -> Floats:
        """(rows · columns, width), from the whole image stretched over the grid."""
        (rows, columns), side = grid, self._side
        pixels = np.asarray(Image.fromarray(rgb).resize((columns * side, rows * side), self._resampling))
        patches = pixels.reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(rows * columns, -1)
        return self._linear(patches.astype(np.float64)).astype(np.float32)
