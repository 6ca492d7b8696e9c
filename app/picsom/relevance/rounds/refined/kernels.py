"""The ways in which two images can be alike. Each is a Gaussian kernel on one vector for each image:

    k(x, z) = exp(−γ‖f(x) − f(z)‖² / 2)

In an image space f(x) is the image's own vector, and in a segment space a weighted mean of its leaves.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.reduction import unit
from picsom.relevance.rounds.refined.detectors import LEAF_WHITENING, Detectors, variances
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.rounds.refined.objectness import objectness, objectness_direction

GAMMA = 2.0

Pooling = Callable[[FeatureBatch], Floats]
"""Gives (images, leaves) weights."""


def _half_squares(vectors: Floats) -> Floats:
    return np.einsum("...i,...i", vectors, vectors) / 2


def gram(features: Floats, others: Floats) -> Floats:
    """(len(features), len(others))"""
    exponents = features @ others.T
    exponents -= _half_squares(features)[:, None]
    exponents -= _half_squares(others)
    # Rounding can leave a very long vector at a negative distance from itself.
    np.minimum(exponents, 0, out=exponents)
    exponents *= GAMMA
    return np.exp(exponents, out=exponents)


@dataclass(frozen=True)
class Kernel:
    name: str
    key: SpaceKey
    unit_length: bool
    pooling: Pooling | None = None
    centre: Floats | float = 0.0
    scales: Floats | float = 1.0

    def features(self, batch: FeatureBatch) -> Floats:
        features = (self.pooled(batch) - self.centre) * self.scales
        return unit(features) if self.unit_length else features

    def pooled(self, batch: FeatureBatch) -> Floats:
        if self.pooling is None:
            return batch.vectors[self.key][:, 0]
        weights = self.pooling(batch)
        return ((weights / weights.sum(1, keepdims=True))[:, None] @ batch.vectors[self.key])[:, 0]


def _by_objectness(key: SpaceKey, direction: Floats, batch: FeatureBatch) -> Floats:
    return batch.areas**0.25 * objectness(batch.vectors[key], direction)


def _by_attention(attention: Detectors, batch: FeatureBatch) -> Floats:
    logits = np.where(batch.areas > 0, attention.of_leaves(batch)[..., 0], -np.inf)
    return np.exp(logits - logits.max(1, keepdims=True))


def kernels_for(index: Index, background: FeatureBatch, attention: Detectors | None) -> list[Kernel]:
    """One for each image space, and for segment spaces those of objectness and of ``attention``.

    The text space attends best, so where it is there the two share the work.
    """
    kernels = []
    text_leaves = index.text_space("segments")
    for key, vectors in background.vectors.items():
        space = index.spaces[key]
        is_text, unit_length = space.role == "text", space.reduction.unit_length
        if key.kind == "images":
            kernels.append(Kernel("text image" if is_text else "image", key, unit_length))
            continue
        if not is_text or not attention:
            pooling = partial(_by_objectness, key, objectness_direction(index, key))
            kernels.append(Kernel("objectness", key, unit_length, pooling))
        if attention and (is_text or text_leaves not in background.vectors):
            scales = variances(vectors) ** (-LEAF_WHITENING / 2) if is_text else 1.0
            kernel = Kernel("attention", key, unit_length, partial(_by_attention, attention), 0, scales)
            # What the attended leaves of all images have in common says nothing.
            kernels.append(replace(kernel, centre=kernel.pooled(background).mean(0)))
    return kernels
