"""Linear detectors: each is one hypothesis of what the user is looking for.

A detector has a weight vector w_s for each space s. Its response to an image is that of the image's best
leaf, plus that of the image as a whole:

    r(x) = max_l Σ_s w_s·x_sl + Σ_s w_s·x_s − b

A leaf of a relevant image makes a detector, and so does a text.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from picsom.arrays import Floats, Ints
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.rounds.walk import UnitScores

WHOLE_IMAGE_SHARE = 0.5
"""Of a text's response, beside that of the best leaf."""
TEXT_SPACE_SHARE = 3.0
"""Of a leaf's response, beside that in another space."""
TEXT_WHITENING = 0.15
LEAF_WHITENING = 0.5
"""The text space keeps its distances, so that strong components would decide: weights are divided by
each component's variance to these powers."""
PSEUDO_RELEVANT = 64
TAUGHT_SHARE = 0.5


@dataclass(frozen=True)
class Detectors:
    weights: dict[SpaceKey, Floats]
    """(dimensions, detectors)"""
    offsets: Floats

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, places: Ints) -> "Detectors":
        return Detectors({key: one[:, places] for key, one in self.weights.items()}, self.offsets[places])

    @classmethod
    def of(cls, weights: dict[SpaceKey, Floats]) -> "Detectors":
        return cls(weights, np.zeros(next(iter(weights.values())).shape[1], np.float32))

    @classmethod
    def joined(cls, groups: Sequence["Detectors"]) -> "Detectors":
        sizes = {key: len(weights) for group in groups for key, weights in group.weights.items()}
        weights = {
            key: np.hstack([one.weights.get(key, np.zeros((size, len(one)), np.float32)) for one in groups])
            for key, size in sizes.items()
        }
        return cls(weights, np.concatenate([group.offsets for group in groups]))

    def of_leaves(self, batch: FeatureBatch) -> Floats:
        """(images, leaves, detectors): Σ_s w_s·x_sl. A single leaf of zero if there is no segment space."""
        products = [
            (batch.vectors[key].reshape(-1, len(weights)) @ weights).reshape(*batch.areas.shape, len(self))
            for key, weights in self.weights.items()
            if key.kind == "segments"
        ]
        return (
            sum(products[1:], products[0]) if products else np.zeros((len(batch), 1, len(self)), np.float32)
        )

    def __call__(self, batch: FeatureBatch) -> Floats:
        """(images, detectors)"""
        responses = self.of_leaves(batch).max(1) - self.offsets
        for key, weights in self.weights.items():
            if key.kind == "images":
                responses += batch.vectors[key][:, 0] @ weights
        return responses

    def standardised(self, usual: Floats) -> "Detectors":
        """Shifted and scaled so that the responses ``usual`` would have mean 0 and variance 1."""
        scales = 1 / usual.std(0).clip(1e-3)
        weights = {key: one * scales for key, one in self.weights.items()}
        return Detectors(weights, (self.offsets + usual.mean(0)) * scales)


def variances(vectors: Floats) -> Floats:
    """Of each component, over (images, slots, dimensions), relative to their mean."""
    flat = vectors.reshape(-1, vectors.shape[-1])
    squares = np.einsum("ij,ij->j", flat, flat) + 1e-9
    return (squares / squares.mean()).clip(0.05)


def leaf_detectors(index: Index, leaves: dict[SpaceKey, Floats], background: FeatureBatch) -> Detectors:
    """One for each of some leaves, which are (n, dimensions) in each segment space."""
    weights = {}
    for key, vectors in leaves.items():
        if index.spaces[key].role == "text":
            vectors = vectors * (TEXT_SPACE_SHARE * variances(background.vectors[key]) ** -LEAF_WHITENING)
        weights[key] = vectors.T
    detectors = Detectors.of(weights)
    return detectors.standardised(detectors(background))


def text_detectors(index: Index, texts: Floats, background: FeatureBatch) -> Detectors:
    """One for each of (n, dimensions) text vectors."""
    parts = {}
    for key, vectors in background.vectors.items():
        if index.spaces[key].role == "text":
            directions = index.spaces[key].reduction.direction(texts) * variances(vectors) ** -TEXT_WHITENING
            alone = Detectors.of({key: directions.T})
            usual = alone(background)
            scales = (WHOLE_IMAGE_SHARE if key.kind == "images" else 1) / usual.std(0).clip(1e-3)
            parts[key] = directions.T * scales, usual * scales
    detectors = Detectors.of({key: weights for key, (weights, _) in parts.items()})
    return detectors.standardised(np.sum([usual for _, usual in parts.values()], axis=0))


def taught(index: Index, detectors: Detectors, background: FeatureBatch) -> Detectors:
    """Pseudo-relevance feedback: the leaves that fit a text best show how it looks in the other spaces."""
    source = index.text_space("segments")
    keys = [key for key in background.vectors if key.kind == "segments"]
    if source not in keys or len(keys) == 1:
        return detectors
    direction = detectors.weights[source].sum(1)
    rows = UnitScores.of(index.spaces[source], lambda units: units @ direction).best_rows(
        index.live, 1, PSEUDO_RELEVANT
    )
    if not len(rows):
        return detectors
    best = FeatureBatch.of_rows(index, keys, rows)
    spreads = detectors.of_leaves(background).std((0, 1)).clip(1e-6)
    logits = np.where(best.areas[..., None] > 0, 2 * detectors.of_leaves(best) / spreads, -np.inf)
    shares = softmax(logits.reshape(-1, len(detectors)), axis=0)
    pupil = Detectors.of({key: np.concatenate(best.vectors[key]).T @ shares for key in keys if key != source})
    scales = TAUGHT_SHARE * spreads / pupil.of_leaves(background).std((0, 1)).clip(1e-6)
    both = Detectors.of(detectors.weights | {key: weights * scales for key, weights in pupil.weights.items()})
    return both.standardised(both(background))
