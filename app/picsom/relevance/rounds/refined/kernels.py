"""The ways in which two images can be alike. Each is a kernel for the learner.

An aspect gives each image a *trait*, a vector, and compares traits. It can also say roughly what a
single object, an image or a leaf, is worth to a fitted learner, which is how the maps' units are valued.
"""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.index import SpaceKey
from picsom.relevance.reduction import unit
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.rounds.refined.objectness import objectness

SHARPNESS = 3.0
PART_SHARPNESS = 4.0
MATCH_SHARPNESS = 15.0
CLOSEST_PART = -0.1
"""An anchor is no more present in its own image than a very close likeness of it is in another."""


def _half_squares(vectors: Floats) -> Floats:
    return np.einsum("...i,...i", vectors, vectors) / 2


def closeness(first: Floats, second: Floats) -> Floats:
    """(len(first), len(second)): minus half the squared distance; for unit vectors, the cosine less one."""
    products = first @ second.T
    products -= _half_squares(first)[:, None]
    products -= _half_squares(second)
    return products


def _gaussian(closeness: Floats, sharpness: float) -> Floats:
    # Rounding can leave a very long vector far closer to itself than zero.
    np.minimum(closeness, 0, out=closeness)
    closeness *= sharpness
    return np.exp(closeness, out=closeness)


@dataclass(frozen=True)
class ImageKernel:
    """The image's own vector in an image space."""

    key: SpaceKey

    def features(self, batch: FeatureBatch) -> Floats:
        return batch.vectors[self.key][:, 0]

    def gram(self, features: Floats, marked: Floats) -> Floats:
        return _gaussian(closeness(features, marked), SHARPNESS)

    def contribution(self, objects: Floats, marked: Floats, dual_coef: Floats) -> Floats:
        """Roughly what each of (n, dimensions) objects adds to ``kernel(traits, marked) @ pulls``."""
        return self.gram(objects, marked) @ dual_coef


@dataclass(frozen=True)
class MeanLeafKernel(ImageKernel):
    """The mean of the image's leaves, in which small ones count for more than their area."""

    unit_length: bool

    def _weights(self, batch: FeatureBatch) -> Floats:
        return np.sqrt(batch.areas)

    def _rescaled(self, vectors: Floats) -> Floats:
        return unit(vectors) if self.unit_length else vectors

    def features(self, batch: FeatureBatch) -> Floats:
        weights = self._weights(batch)
        weights /= weights.sum(1, keepdims=True)
        return self._rescaled((weights[:, None] @ batch.vectors[self.key])[:, 0])


@dataclass(frozen=True)
class ObjectnessKernel(MeanLeafKernel):
    """The mean of the leaves that look like the image's subject."""

    direction: Floats

    def _weights(self, batch: FeatureBatch) -> Floats:
        return batch.areas**0.25 * objectness(batch.vectors[self.key], self.direction)

    def contribution(self, objects: Floats, marked: Floats, dual_coef: Floats) -> Floats:
        return super().contribution(objects, marked, dual_coef) * objectness(objects, self.direction)


@dataclass(frozen=True)
class RegionKernel(MeanLeafKernel):
    """The mean of the image's leaves that are most like a region that the user pointed at."""

    targets: Floats
    usual: Floats
    """What the matching leaves of all images have in common, and so says nothing."""

    def _nearness(self, leaves: Floats) -> Floats:
        return closeness(leaves.reshape(-1, leaves.shape[-1]), self.targets).max(1).reshape(leaves.shape[:-1])

    def _weights(self, batch: FeatureBatch) -> Floats:
        near = self._nearness(batch.vectors[self.key])
        return batch.areas**0.25 * _gaussian(near - near.max(1, keepdims=True), MATCH_SHARPNESS)

    def features(self, batch: FeatureBatch) -> Floats:
        return self._rescaled(super().features(batch) - self.usual)

    def contribution(self, objects: Floats, marked: Floats, dual_coef: Floats) -> Floats:
        return super().contribution(self._rescaled(objects - self.usual), marked, dual_coef)


@dataclass(frozen=True)
class AnchorKernel:
    """How well the image's best leaf matches each of some anchors, which are leaves of relevant images.

    Each anchor is a guess at the segment that the user means. One that the relevant images share,
    and the others lack, comes to decide.
    """

    key: SpaceKey
    anchors: Floats
    weights: Floats
    usual: Floats
    """Each anchor's mean presence in the library."""

    @staticmethod
    def presence(leaves: Floats, anchors: Floats) -> Floats:
        """(images, anchors), from (images, slots, dimensions) leaves."""
        near = (leaves.reshape(-1, leaves.shape[2]) @ anchors.T).reshape(*leaves.shape[:2], len(anchors))
        near -= _half_squares(leaves)[..., None]
        return _gaussian((near.max(1) - _half_squares(anchors)).clip(max=CLOSEST_PART), PART_SHARPNESS)

    def features(self, batch: FeatureBatch) -> Floats:
        return unit((self.presence(batch.vectors[self.key], self.anchors) - self.usual) * self.weights)

    def gram(self, features: Floats, marked: Floats) -> Floats:
        return features @ marked.T

    def contribution(self, objects: Floats, marked: Floats, dual_coef: Floats) -> Floats:
        above = (self.presence(objects[:, None], self.anchors) - self.usual).clip(0)
        return (
            above @ (dual_coef @ marked * self.weights) / np.linalg.norm(self.usual * self.weights).clip(1e-6)
        )


Kernel = ImageKernel | AnchorKernel
