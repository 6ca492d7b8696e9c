"""What a transformer block does between its matrix products. All arrays are float32."""

import math

import numpy as np
from numpy import float32

from picsom.arrays import Floats
from picsom.models.transformer import EPSILON, HEAD_WIDTH
from picsom.models.x86.product import kernel, multiply, pack
from picsom.models.x86.tile import COLUMNS, power_of_two

QUERY_CHUNK = 32
"""Queries whose logits stay in the cache together."""
LOG2_E = math.log2(math.e)
GELU_LINEAR = float32(-2 * LOG2_E * math.sqrt(2 / math.pi))
GELU_CUBIC = float32(0.044715 * GELU_LINEAR)
LOGIT_SCALE = float32(LOG2_E / math.sqrt(HEAD_WIDTH))


@kernel
def normalise(tokens: Floats, gain: Floats, bias: Floats) -> Floats:
    count, width = tokens.shape
    out = np.empty_like(tokens)
    for row in range(count):
        mean, variance = float32(0), float32(0)
        for i in range(width):
            mean += tokens[row, i]
        mean /= float32(width)
        for i in range(width):
            variance += (tokens[row, i] - mean) * (tokens[row, i] - mean)
        inverse = float32(1) / np.sqrt(variance / float32(width) + float32(EPSILON))
        for i in range(width):
            out[row, i] = (tokens[row, i] - mean) * inverse * gain[i] + bias[i]
    return out


@kernel
def gelu(values: Floats) -> Floats:
    """In place, by the tanh approximation."""
    for row in range(len(values)):
        for i in range(values.shape[1]):
            x = values[row, i]
            exponent = min(x * (GELU_LINEAR + GELU_CUBIC * x * x), float32(30))
            values[row, i] = x / (float32(1) + _exp2(exponent))
    return values


@kernel
def attend(projections: Floats, count: int) -> Floats:
    """Self-attention among the first `count` tokens. A row holds a token's queries, keys and values."""
    rows, heads = len(projections), projections.shape[1] // (3 * HEAD_WIDTH)
    by_head = projections.reshape(rows, 3 * heads, HEAD_WIDTH)
    out = np.empty((rows, heads, HEAD_WIDTH), float32)
    padded = -(-count // COLUMNS) * COLUMNS
    padding_bias = np.zeros(padded, float32)
    padding_bias[count:] = -1e6
    # Only the differences between tokens are quantised: a shift of all keys changes no softmax,
    # and a shift of all values shifts the result.
    means = _mean(projections[:count]).reshape(3 * heads, HEAD_WIDTH)
    queries = np.empty((rows, HEAD_WIDTH), float32)
    keys, values = np.zeros((HEAD_WIDTH, padded), float32), np.zeros((padded, HEAD_WIDTH), float32)
    for head in range(heads):
        mean_key, mean_value = means[heads + head], means[2 * heads + head]
        for row in range(rows):
            for i in range(HEAD_WIDTH):
                queries[row, i] = by_head[row, head, i] * LOGIT_SCALE
        for row in range(count):
            for i in range(HEAD_WIDTH):
                keys[i, row] = by_head[row, heads + head, i] - mean_key[i]
            for i in range(HEAD_WIDTH):
                values[row, i] = by_head[row, 2 * heads + head, i] - mean_value[i]
        packed_keys, packed_values = pack(keys, padding_bias), pack(values, np.zeros(HEAD_WIDTH, float32))
        for first in range(0, rows, QUERY_CHUNK):
            shares = multiply(queries[first : first + QUERY_CHUNK], packed_keys)
            totals = _exponentiate(shares)
            mixed = multiply(shares, packed_values)
            for row in range(len(mixed)):
                for i in range(HEAD_WIDTH):
                    out[first + row, head, i] = mixed[row, i] / totals[row] + mean_value[i]
    return out.reshape(rows, -1)


@kernel
def _mean(rows: Floats) -> Floats:
    mean = np.zeros(rows.shape[1], float32)
    for row in range(len(rows)):
        for i in range(len(mean)):
            mean[i] += rows[row, i] / float32(len(rows))
    return mean


@kernel
def _exponentiate(logits: Floats) -> Floats:
    """Turn each row into the numerators of its base-2 softmax, and return the denominators."""
    totals = np.empty(len(logits), float32)
    for row in range(len(logits)):
        # Any value near the maximum will do, and a maximum of integers is vectorised.
        top = np.int32(logits[row, 0])
        for i in range(logits.shape[1]):
            top = max(top, np.int32(logits[row, i]))
        total = float32(0)
        for i in range(logits.shape[1]):
            logits[row, i] = _exp2(logits[row, i] - float32(top))
            total += logits[row, i]
        totals[row] = total
    return totals


@kernel
def _exp2(x: float32) -> float32:
    """2ˣ within 1 part in 9,000. The floor at 2⁻²⁰ keeps what follows clear of slow subnormal numbers."""
    x = max(x, float32(-20))
    whole = np.floor(x)
    part = x - whole
    cubic = float32(1) + part * (float32(0.695117) + part * (float32(0.227645) + part * float32(0.077067)))
    return cubic * power_of_two(np.int32(whole))
