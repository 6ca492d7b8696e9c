"""Tell an image's subject from its surroundings, with no labels.

Photographers frame their subject, while its surroundings run out of the frame. What the leaves that keep
clear of the borders look like is learnt from the library itself, so a subject at an edge is known too.
"""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from picsom.arrays import Floats
from picsom.relevance.borders import border_contact
from picsom.relevance.imputation import ridge_regression
from picsom.relevance.index import Index, Space, SpaceKey
from picsom.relevance.sampling import at_random

IMAGES = 384
RIDGE = 0.05
CONVINCING = 0.75
"""The correlation from which the regression counts in full. Where borders tell little, it fades out."""

_directions: WeakKeyDictionary[Space, Floats] = WeakKeyDictionary()


def objectness(leaves: Floats, direction: Floats) -> Floats:
    """From 0 to 1, for each of (..., dimensions) leaves."""
    return expit(2 * (leaves @ direction) - 1).clip(1e-3) ** 2


def objectness_direction(index: Index, key: SpaceKey) -> Floats:
    """The ridge regression of whether a leaf keeps clear of the borders, in standard deviations."""
    space = index.spaces[key]
    if space not in _directions:
        rows = at_random(index, index.live, IMAGES)
        used = index.is_object(key, rows)
        leaves, clear = space.vectors(rows)[used], (border_contact(index, rows)[used] == 0).astype(np.float32)
        direction = ridge_regression(leaves, clear - clear.mean(), RIDGE)
        spread = (leaves @ direction).std()
        _directions[space] = direction / max(spread, CONVINCING * clear.std(), 1e-6)
    return _directions[space]
