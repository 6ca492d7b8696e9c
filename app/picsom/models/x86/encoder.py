"""A transformer's blocks, run by this package's kernels."""

from collections.abc import Iterable

import numpy as np

from picsom.arrays import Floats
from picsom.models.transformer import Block, Linear
from picsom.models.x86.layers import attend, gelu, normalise
from picsom.models.x86.product import CHUNK, PackedLinear, multiply, pack
from picsom.models.x86.tile import ROWS


class PackedBlock:
    def __init__(self, block: Block) -> None:
        self._attention_norm, self._mlp_norm = block.attention_norm, block.mlp_norm
        self._projections, self._attention_output = (
            _packed(block.projections),
            _packed(block.attention_output),
        )
        self._expand, self._contract = _packed(block.expand), _packed(block.contract)

    def update(self, tokens: Floats, count: int) -> None:
        """Add the block's output to (rows, width) tokens, of which the first `count` are real."""
        projections = multiply(normalise(tokens, *self._attention_norm), self._projections)
        tokens += multiply(attend(projections, count), self._attention_output)
        for first in range(0, len(tokens), CHUNK):
            chunk = tokens[first : first + CHUNK]
            chunk += multiply(gelu(multiply(normalise(chunk, *self._mlp_norm), self._expand)), self._contract)


class PackedEncoder:
    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks = [PackedBlock(block) for block in blocks]

    def __call__(self, batch: Floats) -> Floats:
        count = batch.shape[1]
        padded = np.pad(batch, [(0, 0), (0, -count % ROWS), (0, 0)])
        for tokens in padded:
            for block in self._blocks:
                block.update(tokens, count)
        return padded[:, :count]


def _packed(linear: Linear) -> PackedLinear:
    return pack(np.ascontiguousarray(linear.weight), linear.bias)
