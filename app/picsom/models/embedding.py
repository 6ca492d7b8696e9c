"""What a network makes of an image, and of its regions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from picsom.arrays import Floats, Ints


class Embedding(NamedTuple):
    image: Floats
    """(dimensions,), float32: the network's own whole-image vector."""
    tokens: Floats
    """(rows, columns, dimensions), float32: a grid of patch vectors that covers the whole image."""
    head: Callable[[Floats, Floats], Floats] | None = None
    """The network's own way to pool (patches, dimensions) tokens under a (regions, patches) cover."""

    def regions(self, labels: Ints, count: int) -> Floats:
        """(count, dimensions): a vector for each label, by the head if there is one, or else by `pool`."""
        if self.head is None:
            return pool(self.tokens, labels, count)
        votes = _votes(self.tokens, labels, count)
        return self.head(self.tokens.reshape(votes.shape[1], -1), votes / votes.sum(axis=0).clip(1))


def pool(tokens: Floats, labels: Ints, count: int) -> Floats:
    """The mean of the patch tokens under each region: (count, dimensions), float32.

    `labels` is (height, width), with values below `count`, at any resolution. Every pixel votes for the
    patch that holds its centre, so a region smaller than a patch gets that patch's token, and the
    vector of a union is the area-weighted mean of its parts'. A label with no pixel gets zeros.
    """
    votes = _votes(tokens, labels, count)
    votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1)
    return votes @ tokens.reshape(votes.shape[1], -1)


def _votes(tokens: Floats, labels: Ints, count: int) -> Floats:
    """(count, patches): how many of each region's pixels lie in each patch."""
    rows, columns = tokens.shape[:2]
    patches = rows * columns
    patch_row, patch_column = _patch_along(labels.shape[0], rows), _patch_along(labels.shape[1], columns)
    pairs = labels.astype(np.intp) * patches + (patch_row[:, None] * columns + patch_column)
    return np.bincount(pairs.ravel(), minlength=count * patches).reshape(count, patches).astype(np.float32)


def _patch_along(pixels: int, patches: int) -> Ints:
    return (2 * np.arange(pixels) + 1) * patches // (2 * pixels)
