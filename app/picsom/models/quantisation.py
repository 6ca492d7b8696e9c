"""Prepares float32 blocks for 8-bit arithmetic."""

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.models.transformer import Block, Linear, Norm

TINY = 1e-12


def balance(block: Block) -> Block:
    """The same function, with outlying channels shared between each norm and the layer after it."""
    attention_norm, projections = _balance(block.attention_norm, block.projections)
    mlp_norm, expand = _balance(block.mlp_norm, block.expand)
    return Block(attention_norm, projections, block.attention_output, mlp_norm, expand, block.contract)


def _balance(norm: Norm, linear: Linear) -> tuple[Norm, Linear]:
    weight = linear.weight * norm.gain[:, None]
    relative = weight / (np.linalg.norm(weight, axis=0) + TINY)
    gain = np.sqrt(np.linalg.norm(relative, axis=1)) + TINY
    return Norm(gain, np.zeros_like(gain)), Linear(weight / gain[:, None], linear(norm.bias))


def quantise(weight: Floats) -> tuple[Ints, Floats]:
    """(inputs, outputs) weights as int8 for ONNX Runtime, and each output's scale.

    A CPU without VNNI multiplies two neighbouring inputs, up to 255 each, by their weights and adds them
    in 16 bits, which saturate. That cannot happen while each pair of weights adds up to 128 at most.
    """
    pairs = np.abs(weight[0::2]) + np.abs(weight[1::2])
    scales = pairs.max(axis=0) / 127 + TINY
    return np.rint(weight / scales).astype(np.int8), scales
