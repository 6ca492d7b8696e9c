"""Tell an image's subject from its surroundings, with no labels.

Photographers frame their subject, while its surroundings run out of the frame. What the leaves that keep
clear of the borders look like is learnt from the library itself, so a subject at an edge is known too.
"""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from picsom.arrays import Floats
from picsom.relevance.index import Index, Space, SpaceKey
from picsom.relevance.sampling import at_random

IMAGES = 384
BORDER = 5
"""In 255ths of the image."""
RIDGE = 0.05
CONVINCING = 0.75
"""The correlation from which the regression counts in full. Where borders tell little, it fades out."""

_directions: WeakKeyDictionary[Space, Floats] = WeakKeyDictionary()


def objectness(leaves: Floats, direction: Floats) -> Floats:
    """From 0 to 1, for each of (..., dimensions) leaves."""
    return expit(2 * (leaves @ direction) - 1).clip(1e-3) ** 2


def objectness_direction(index: Index, key: SpaceKey) -> Floats:
    """The ridge regression of how many borders a leaf keeps clear of, in standard deviations."""
    space = index.spaces[key]
    if space not in _directions:
        rows = at_random(index, index.live, IMAGES)
        used, boxes = index.is_leaf(rows), index.boxes[rows]
        clear = (boxes[..., :2] > BORDER).sum(-1) + (boxes[..., 2:] < 255 - BORDER).sum(-1)
        leaves, clear = space.vectors(rows)[used], clear[used].astype(np.float32)
        scatter = leaves.T @ leaves
        scatter[np.diag_indices_from(scatter)] += RIDGE * scatter.diagonal().mean() + 1e-6
        direction = np.linalg.solve(scatter, leaves.T @ (clear - clear.mean()))
        spread = (leaves @ direction).std()
        _directions[space] = direction / max(spread, CONVINCING * clear.std(), 1e-6)
    return _directions[space]
