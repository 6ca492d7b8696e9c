"""The ways in which two pictures can be alike. Each is a kernel for the learner.

An aspect gives each picture a *trait*, a vector, and compares traits. It can also say roughly what a
single object, an image or a leaf, is worth to a fitted learner, which is how the maps' units are valued.
"""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.index import SpaceKey
from picsom.relevance.reduction import unit
from picsom.relevance.rounds.refined.lineup import Lineup
from picsom.relevance.rounds.refined.subjects import subjectness

SHARPNESS = 3.0
PART_SHARPNESS = 4.0
MATCH_SHARPNESS = 15.0
CLOSEST_PART = -0.1
"""An anchor is no more present in its own picture than a very close likeness of it is in another."""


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
class Whole:
    """The picture's own vector in an image space."""

    key: SpaceKey

    def traits(self, lineup: Lineup) -> Floats:
        return lineup.vectors[self.key][:, 0]

    def kernel(self, traits: Floats, marked: Floats) -> Floats:
        return _gaussian(closeness(traits, marked), SHARPNESS)

    def worth(self, objects: Floats, marked: Floats, pulls: Floats) -> Floats:
        """Roughly what each of (n, dimensions) objects adds to ``kernel(traits, marked) @ pulls``."""
        return self.kernel(objects, marked) @ pulls


@dataclass(frozen=True)
class Scene(Whole):
    """The mean of the picture's leaves, in which small ones count for more than their area."""

    unit_length: bool

    def _weights(self, lineup: Lineup) -> Floats:
        return np.sqrt(lineup.areas)

    def _rescaled(self, vectors: Floats) -> Floats:
        return unit(vectors) if self.unit_length else vectors

    def traits(self, lineup: Lineup) -> Floats:
        weights = self._weights(lineup)
        weights /= weights.sum(1, keepdims=True)
        return self._rescaled((weights[:, None] @ lineup.vectors[self.key])[:, 0])


@dataclass(frozen=True)
class Subject(Scene):
    """The mean of the leaves that look like the picture's subject."""

    direction: Floats

    def _weights(self, lineup: Lineup) -> Floats:
        return lineup.areas**0.25 * subjectness(lineup.vectors[self.key], self.direction)

    def worth(self, objects: Floats, marked: Floats, pulls: Floats) -> Floats:
        return super().worth(objects, marked, pulls) * subjectness(objects, self.direction)


@dataclass(frozen=True)
class Match(Scene):
    """The mean of the picture's leaves that are most like a region that the user pointed at."""

    targets: Floats
    usual: Floats
    """What the matching leaves of all pictures have in common, and so says nothing."""

    def _nearness(self, leaves: Floats) -> Floats:
        return closeness(leaves.reshape(-1, leaves.shape[-1]), self.targets).max(1).reshape(leaves.shape[:-1])

    def _weights(self, lineup: Lineup) -> Floats:
        near = self._nearness(lineup.vectors[self.key])
        return lineup.areas**0.25 * _gaussian(near - near.max(1, keepdims=True), MATCH_SHARPNESS)

    def traits(self, lineup: Lineup) -> Floats:
        return self._rescaled(super().traits(lineup) - self.usual)

    def worth(self, objects: Floats, marked: Floats, pulls: Floats) -> Floats:
        return super().worth(self._rescaled(objects - self.usual), marked, pulls)


@dataclass(frozen=True)
class Parts:
    """How well the picture's best leaf matches each of some anchors, which are leaves of relevant pictures.

    Each anchor is a guess at the segment that the user means. One that the relevant pictures share,
    and the others lack, comes to decide.
    """

    key: SpaceKey
    anchors: Floats
    weights: Floats
    usual: Floats
    """Each anchor's mean presence in the library."""

    @staticmethod
    def presence(leaves: Floats, anchors: Floats) -> Floats:
        """(pictures, anchors), from (pictures, slots, dimensions) leaves."""
        near = (leaves.reshape(-1, leaves.shape[2]) @ anchors.T).reshape(*leaves.shape[:2], len(anchors))
        near -= _half_squares(leaves)[..., None]
        return _gaussian((near.max(1) - _half_squares(anchors)).clip(max=CLOSEST_PART), PART_SHARPNESS)

    def traits(self, lineup: Lineup) -> Floats:
        return unit((self.presence(lineup.vectors[self.key], self.anchors) - self.usual) * self.weights)

    def kernel(self, traits: Floats, marked: Floats) -> Floats:
        return traits @ marked.T

    def worth(self, objects: Floats, marked: Floats, pulls: Floats) -> Floats:
        above = (self.presence(objects[:, None], self.anchors) - self.usual).clip(0)
        return above @ (pulls @ marked * self.weights) / np.linalg.norm(self.usual * self.weights).clip(1e-6)


Aspect = Whole | Parts
