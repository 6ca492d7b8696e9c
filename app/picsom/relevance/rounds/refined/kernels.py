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
    """An image space has one kernel. A segment space has one on the leaves that look like the image's
    subject, and one on those to which ``attention`` responds."""
    kernels = []
    for key, vectors in background.vectors.items():
        space = index.spaces[key]
        prefix, unit_length = "text " * (space.role == "text"), space.reduction.unit_length
        if key.kind == "images":
            kernels.append(Kernel(f"{prefix}image", key, unit_length))
            continue
        scales = variances(vectors) ** (-LEAF_WHITENING / 2) if prefix else 1.0
        pooling = partial(_by_objectness, key, objectness_direction(index, key))
        kernels.append(Kernel(f"{prefix}objectness", key, unit_length, pooling, scales=scales))
        if attention:
            kernel = Kernel(
                f"{prefix}attention", key, unit_length, partial(_by_attention, attention), 0, scales
            )
            # What the attended leaves of all images have in common says nothing.
            kernels.append(replace(kernel, centre=kernel.pooled(background).mean(0)))
    return kernels
