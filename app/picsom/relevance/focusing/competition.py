"""A picture's keywords and its background compete for each of its parts."""

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.focusing.parts import Parts

SHARPNESS = 3
UNNAMED_CLAIM = 0.08
"""What a keyword must beat even where the background model sees nothing."""
BACKGROUND_CLAIM = 2.0
SCENERY_DISCOUNT = 2.0


def compete(parts: Parts, directions: Floats, named: Floats, scenery: Floats) -> Floats:
    """Each keyword's share of each part, and last the background's: (pictures, slots + 1, parts).

    ``directions`` (pictures, slots, features) score the parts for the keyword in each slot, and are
    zero in an empty one. ``named`` (features,) scores whether any keyword names a part. ``scenery``
    (pictures,) is how much of the border a picture's keywords hold as a rule: where they name the
    grass and the sky, little is left to be background.
    """
    claims = _relative(parts.smooth(parts.scores(directions))) ** SHARPNESS
    unnamed = 1 - _relative(parts.vectors @ named)
    background = BACKGROUND_CLAIM * np.exp(-SCENERY_DISCOUNT * scenery)[:, None] * unnamed**SHARPNESS
    claims = np.concatenate([claims, background[:, None] + UNNAMED_CLAIM], axis=1, dtype=np.float32)
    return parts.smooth(claims / claims.sum(1, keepdims=True))


def _relative(scores: Floats) -> Floats:
    """Against the best part of the picture: a keyword is somewhere in it, however faintly."""
    scores = scores.clip(0)
    return scores / scores.max(-1, keepdims=True).clip(1e-12)
