"""A picture's keywords and its background compete for each of its parts."""

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.focusing.parts import Parts

UNNAMED_CLAIM = 0.07
"""What a keyword must beat even where the background model sees nothing."""
BACKGROUND_CLAIM = 2.0
SCENERY_DISCOUNT = 2.0


def compete(parts: Parts, directions: Floats, named: Floats, scenery: Floats) -> Floats:
    """Each keyword's share of each part, and last the background's: (pictures, slots + 1, parts).

    ``directions`` (pictures, slots, features) score the parts for the keyword in each slot, and are
    zero in an empty one. ``named`` (features,) scores whether any keyword names a part. ``scenery``
    (pictures, slots) is how much of the border each keyword holds as a rule: where a picture's
    keywords name the grass and the sky, little is left to be background.
    """
    claims = _cubed(_relative(parts.smooth(parts.scores(directions))))
    background = BACKGROUND_CLAIM * np.exp(-SCENERY_DISCOUNT * scenery.sum(1, keepdims=True).clip(max=1))
    background = UNNAMED_CLAIM + background * _cubed(1 - _relative(parts.vectors @ named))
    shares = _shares(np.concatenate([claims, background[:, None]], axis=1, dtype=np.float32))
    # One step of mean-field inference: a claim counts for more where like parts make it too.
    return parts.smooth(_shares(shares * np.sqrt(parts.smooth(shares))))


def _relative(scores: Floats) -> Floats:
    """Against the best part of the picture: a keyword is somewhere in it, however faintly."""
    scores = scores.clip(0)
    return scores / scores.max(-1, keepdims=True).clip(1e-12)


def _cubed(values: Floats) -> Floats:
    """Sharpens the claims. With a square, a keyword spreads over backgrounds that often come with it."""
    return values * values * values


def _shares(claims: Floats) -> Floats:
    return claims / claims.sum(1, keepdims=True).clip(1e-12)
