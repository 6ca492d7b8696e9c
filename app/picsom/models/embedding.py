"""What a network makes of an image, and of its regions."""

from typing import NamedTuple

import numpy as np

from picsom.arrays import Floats, Ints


class Embedding(NamedTuple):
    image: Floats
    """(dimensions,), float32: the network's own whole-image vector."""
    tokens: Floats
    """(rows, columns, dimensions), float32: a grid of patch vectors that covers the whole image."""


def pool(tokens: Floats, labels: Ints, count: int) -> Floats:
    """The mean of the patch tokens under each region: (count, dimensions), float32.

    `labels` is (height, width), with values below `count`, at any resolution. Every pixel votes for the
    patch that holds its centre, so a region smaller than a patch gets that patch's token, and the
    vector of a union is the area-weighted mean of its parts'. A label with no pixel gets zeros.
    """
    rows, columns, dimensions = tokens.shape
    patches = rows * columns
    patch_row, patch_column = _patch_along(labels.shape[0], rows), _patch_along(labels.shape[1], columns)
    pairs = labels.astype(np.intp) * patches + (patch_row[:, None] * columns + patch_column)
    votes = np.bincount(pairs.ravel(), minlength=count * patches).reshape(count, patches).astype(np.float32)
    votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1)
    return votes @ tokens.reshape(patches, dimensions)


def _patch_along(pixels: int, patches: int) -> Ints:
    return (2 * np.arange(pixels) + 1) * patches // (2 * pixels)
