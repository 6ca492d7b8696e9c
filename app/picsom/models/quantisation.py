"""Weights as 8-bit integers."""

import numpy as np

from picsom.arrays import Floats, Ints


def quantise(weight: Floats) -> tuple[Ints, Floats]:
    """(inputs, outputs) weights as int8, and each output's scale.

    A CPU without VNNI multiplies two neighbouring inputs, up to 255 each, by their weights and adds them
    in 16 bits, which saturate. That cannot happen while each pair of weights adds up to 128 at most.
    """
    pairs = weight[0::2] + weight[1::2]
    scales = np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0)) / 127
    scales = np.maximum(scales, np.finfo(np.float32).tiny)
    return np.rint(weight / scales).astype(np.int8), scales
