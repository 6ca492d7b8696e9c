"""Propagate relevance up the segment hierarchy (Viitaniemi and Laaksonen, section 6.5)."""

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.focusing.hierarchy import joins


def normalise(relevance: Floats, used: Bools) -> Floats:
    """Equations 10 and 11: an image's mean becomes 0 and its best 1. Where all are equal, all become 0."""
    # Measured from the best, equal scores are exactly zero, and their mean is too.
    below_best = np.where(used, relevance - relevance.max(1, where=used, initial=-np.inf, keepdims=True), 0)
    lead = -below_best.sum(1, keepdims=True) / used.sum(1, keepdims=True)
    return np.divide(below_best + lead, lead, out=np.zeros(used.shape), where=used & (lead > 0))


def propagate(normalised: Floats, leaf_counts: Ints, merges: Ints) -> Floats:
    """Equation 12, on (images, nodes): a composite gains from the children that agree with its sign."""
    scores = normalised.copy()
    for places, node, left, right in joins(leaf_counts, merges):
        own = normalised[places, node]
        children = np.stack([scores[places, left], scores[places, right]])
        agreeing = np.where(own > 0, children.clip(min=0), children.clip(max=0))
        scores[places, node] = np.abs(own) * (own + agreeing.sum(0))
    return scores
