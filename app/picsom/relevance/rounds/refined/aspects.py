"""The ways in which two pictures can be alike. Each is a kernel for the learner.

An aspect gives each picture a *trait*, a vector, and compares traits. It can also say what a single
object, an image or a leaf, is worth to a fitted learner, which is how the maps' units are valued.
"""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.index import SpaceKey
from picsom.relevance.reduction import unit
from picsom.relevance.rounds.refined.lineup import Lineup

SHARPNESS = 3.0
PART_SHARPNESS = 4.0
CLOSEST = -0.1
BLEND_POWER = 0.5


def _half_squares(vectors: Floats) -> Floats:
    return np.einsum("...i,...i", vectors, vectors) / 2


def closeness(first: Floats, second: Floats) -> Floats:
    """(len(first), len(second)): minus half the squared distance; for unit vectors, the cosine less one."""
    products = first @ second.T
    products -= _half_squares(first)[:, None]
    products -= _half_squares(second)
    return products


def _gaussian(closeness: Floats, sharpness: float) -> Floats:
    closeness *= sharpness
    return np.exp(closeness, out=closeness)


@dataclass(frozen=True)
class Whole:
    """The picture's own vector in an image space."""

    key: SpaceKey

    def traits(self, lineup: Lineup) -> Floats:
        return lineup.vectors[self.key][:, 0]

    def kernel(self, traits: Floats, marked: Floats) -> Floats:
        return _gaussian(closeness(traits, marked), SHARPNESS)

    def worth(self, objects: Floats, marked: Floats, pulls: Floats) -> Floats:
        """What each of (n, dimensions) objects adds to ``kernel(traits, marked) @ pulls``, roughly."""
        return self.kernel(objects, marked) @ pulls


@dataclass(frozen=True)
class Blend(Whole):
    """The mean of the picture's leaves, in which small ones count for more than their area."""

    unit_length: bool

    def traits(self, lineup: Lineup) -> Floats:
        weights = lineup.areas**BLEND_POWER
        means = ((weights / weights.sum(1, keepdims=True))[:, None] @ lineup.vectors[self.key])[:, 0]
        return unit(means) if self.unit_length else means


@dataclass(frozen=True)
class Match(Whole):
    """The picture's one leaf that is most like a region that the user pointed at."""

    targets: Floats

    def traits(self, lineup: Lineup) -> Floats:
        leaves = lineup.vectors[self.key]
        near = closeness(leaves.reshape(-1, leaves.shape[2]), self.targets).max(1)
        return leaves[np.arange(len(leaves)), near.reshape(leaves.shape[:2]).argmax(1)]


@dataclass(frozen=True)
class Parts:
    """How well the picture's best leaf matches each of some anchors, which are leaves of marked pictures.

    A part that the relevant pictures share, and the others lack, so becomes a direction of its own.
    """

    key: SpaceKey
    anchors: Floats
    weights: Floats
    usual: Floats
    """Each anchor's mean presence in the library."""

    @staticmethod
    def presence(leaves: Floats, anchors: Floats) -> Floats:
        near = (leaves.reshape(-1, leaves.shape[2]) @ anchors.T).reshape(*leaves.shape[:2], len(anchors))
        near -= _half_squares(leaves)[..., None]
        return _gaussian((near.max(1) - _half_squares(anchors)).clip(max=CLOSEST), PART_SHARPNESS)

    def traits(self, lineup: Lineup) -> Floats:
        return unit((self.presence(lineup.vectors[self.key], self.anchors) - self.usual) * self.weights)

    def kernel(self, traits: Floats, marked: Floats) -> Floats:
        return traits @ marked.T

    def worth(self, objects: Floats, marked: Floats, pulls: Floats) -> Floats:
        above = (self.presence(objects[:, None], self.anchors) - self.usual).clip(0)
        return above @ (pulls @ marked * self.weights) / np.linalg.norm(self.usual * self.weights).clip(1e-6)


Aspect = Whole | Parts
