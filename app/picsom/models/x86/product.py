"""Matrix products in 8-bit integers.

Without VNNI, widening each product to 32 bits takes as long as computing it. So sums stay in 16 bits
for a whole span of inputs. They cannot overflow, because the scales bound the Euclidean length of the
inputs and of the weights that meet in a sum, and so, by Cauchy–Schwarz, their dot product.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from picsom.arrays import Floats, Ints, Pixels
from picsom.jit import njit
from picsom.models.x86.tile import COLUMNS, ROWS, SPAN, STEP, VNNI, multiply_tile

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

INPUT_LENGTH, WEIGHT_LENGTH = float32(180), float32(172)
"""Rounding 64 values lengthens them by 4 at most, and (180 + 4) · (172 + 4) < 2¹⁵."""
LARGEST = float32(127)
TINY = float32(1e-12)
SUMS = 1 if VNNI else 2
"""For each output."""
SUM_TYPE: type = np.int32 if VNNI else np.int16
CHUNK = 96
"""Rows multiplied at a time, so that they stay in the cache."""


class PackedLinear(NamedTuple):
    """A linear layer, laid out in the order in which tiles read it."""

    panels: Ints
    """(outputs / COLUMNS, inputs / STEP, COLUMNS): each uint32 holds STEP signed bytes."""
    starts: Ints
    """(spans, outputs, sums): where each sum starts, to cancel the 128 that is added to its inputs."""
    scales: Floats
    """(outputs,)"""
    bias: Floats
    """(outputs,)"""


class Rows(NamedTuple):
    inputs: Pixels
    """(tiles, spans, ROWS, SPAN): value / scale + 128."""
    scales: Floats
    """(tiles, spans, ROWS)"""


@kernel
def pack(weight: Floats, bias: Floats) -> PackedLinear:
    """Quantise (inputs, outputs) float32 weights. Inputs are a multiple of STEP, outputs of COLUMNS."""
    inputs, outputs = weight.shape
    scales = _weight_scales(weight)
    panels = np.empty((outputs // COLUMNS, inputs // STEP, COLUMNS), np.uint32)
    starts = np.zeros((-(-inputs // SPAN), outputs, SUMS), SUM_TYPE)
    words = np.empty(outputs, np.uint32)
    for step in range(inputs // STEP):
        first, span = step * STEP, step * STEP // SPAN
        for output in range(outputs):
            inverse = float32(1) / scales[output]
            a = np.int32(np.rint(weight[first, output] * inverse))
            b = np.int32(np.rint(weight[first + 1, output] * inverse))
            c = np.int32(np.rint(weight[first + 2, output] * inverse))
            d = np.int32(np.rint(weight[first + 3, output] * inverse))
            words[output] = (a & 255) | (b & 255) << 8 | (c & 255) << 16 | (d & 255) << 24
            starts[span, output, 0] -= 128 * (a + b)
            starts[span, output, SUMS - 1] -= 128 * (c + d)
        for panel in range(len(panels)):
            for column in range(COLUMNS):
                panels[panel, step, column] = words[panel * COLUMNS + column]
    return PackedLinear(panels, starts, scales, bias)


@kernel
def _weight_scales(weight: Floats) -> Floats:
    """Each output's least scale that bounds the length of every sum's weights, and every pair of them."""
    inputs, outputs = weight.shape
    squares = np.zeros((2 * -(-inputs // SPAN), outputs), float32)
    scales = np.full(outputs, TINY)
    for first in range(0, inputs, 2):
        which = first // SPAN * 2 + first // 2 % 2
        for output in range(outputs):
            a, b = weight[first, output], weight[first + 1, output]
            squares[which, output] += a * a + b * b
            scales[output] = max(scales[output], (abs(a) + abs(b)) / LARGEST)
    for which in range(len(squares)):
        for output in range(outputs):
            scales[output] = max(scales[output], np.sqrt(squares[which, output]) / WEIGHT_LENGTH)
    return scales


@kernel
def multiply(values: Floats, packed: PackedLinear) -> Floats:
    """values @ weight + bias, for float32 (rows, inputs) values. The rows are a multiple of ROWS."""
    out = np.empty((len(values), len(packed.bias)), float32)
    for first in range(0, len(values), CHUNK):
        rows, chunk = _quantise(values[first : first + CHUNK]), out[first : first + CHUNK]
        for panel in range(len(packed.panels)):
            for tile in range(len(rows.scales)):
                multiply_tile(rows, packed, chunk, tile, panel)
    return out


@kernel
def _quantise(values: Floats) -> Rows:
    count, width = values.shape
    spans = -(-width // SPAN)
    inputs = np.empty((count // ROWS, spans, ROWS, SPAN), np.uint8)
    scales = np.empty((count // ROWS, spans, ROWS), float32)
    for row in range(count):
        tile, place = row // ROWS, row % ROWS
        for span in range(spans):
            part = values[row, span * SPAN : (span + 1) * SPAN]
            squares, fourths = float32(0), float32(0)
            for i in range(len(part)):
                square = part[i] * part[i]
                squares += square
                fourths += square * square
            # The 4-norm bounds the largest value, and a sum is vectorised where a maximum is not.
            scales[tile, span, place] = max(
                np.sqrt(squares) / INPUT_LENGTH, np.sqrt(np.sqrt(fourths)) / LARGEST, TINY
            )
        for span in range(spans):
            part, inverse = (
                values[row, span * SPAN : (span + 1) * SPAN],
                float32(1) / scales[tile, span, place],
            )
            for i in range(len(part)):
                inputs[tile, span, place, i] = np.int32(part[i] * inverse + float32(128.5))
    return Rows(inputs, scales)
