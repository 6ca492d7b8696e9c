"""A transformer's blocks, run by this package's kernels."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from picsom.arrays import Floats
from picsom.models.transformer import Block, Linear, Norm
from picsom.models.x86.layers import attend, gelu, normalise
from picsom.models.x86.product import CHUNK, PackedLinear, multiply, pack
from picsom.models.x86.tile import COLUMNS, ROWS, VNNI

LAYOUT = f"x86-{'vnni' if VNNI else 'avx2'}-{COLUMNS}"
"""Weights that were packed for one instruction set do not fit another."""


def pack_blocks(blocks: Iterable[Block]) -> bytes:
    """An .npy file with a record for each block. Every field's size is a multiple of a cache line."""
    packed = [
        {
            f"{name}.{field}": array
            for name, layer in block._asdict().items()
            for field, array in (_packed(layer) if isinstance(layer, Linear) else layer)._asdict().items()
        }
        for block in blocks
    ]
    fields = [(name, array.dtype, array.shape) for name, array in packed[0].items()]
    file = BytesIO()
    np.save(file, np.array([tuple(arrays.values()) for arrays in packed], fields))
    return file.getvalue()


def _packed(linear: Linear) -> PackedLinear:
    return pack(np.ascontiguousarray(linear.weight), linear.bias)


class PackedBlock:
    def __init__(self, record: Any) -> None:
        def layer(name: str, kind: Any = PackedLinear) -> Any:
            return kind(*(np.asarray(record[f"{name}.{field}"]) for field in kind._fields))

        self._attention_norm, self._mlp_norm = layer("attention_norm", Norm), layer("mlp_norm", Norm)
        self._projections, self._attention_output = layer("projections"), layer("attention_output")
        self._expand, self._contract = layer("expand"), layer("contract")

    def update(self, tokens: Floats, count: int) -> None:
        """Add the block's output to (rows, width) tokens, of which the first `count` are real."""
        projections = multiply(normalise(tokens, *self._attention_norm), self._projections)
        tokens += multiply(attend(projections, count), self._attention_output)
        for first in range(0, len(tokens), CHUNK):
            chunk = tokens[first : first + CHUNK]
            chunk += multiply(gelu(multiply(normalise(chunk, *self._mlp_norm), self._expand)), self._contract)


class PackedEncoder:
    def __init__(self, packed: Path | bytes) -> None:
        """A file is mapped, so that it opens at once and all processes share its memory."""
        # Mapped copy-on-write, since read-only arrays would have every kernel compiled a second time.
        records = np.load(packed, mmap_mode="c") if isinstance(packed, Path) else np.load(BytesIO(packed))
        self._blocks = [PackedBlock(record) for record in records]

    def __call__(self, batch: Floats) -> Floats:
        count = batch.shape[1]
        padded = np.pad(batch, [(0, 0), (0, -count % ROWS), (0, 0)])
        for block in self._blocks:  # outermost, so that its weights stay in the cache
            for tokens in padded:
                block.update(tokens, count)
        return padded[:, :count]
