"""An image's keywords and its background compete for each of its parts."""

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.focusing.parts import Parts

UNNAMED_CLAIM = 0.07
"""What a keyword must beat even where the background model sees nothing."""
BACKGROUND_CLAIM = 2.0
BORDER_DISCOUNT = 2.0


def compete(parts: Parts, directions: Floats, named: Floats, border_fractions: Floats) -> Floats:
    """Each keyword's share of each part, and last the background's: (images, slots + 1, parts).

    ``directions`` (images, slots, features) score the parts for the keyword in each slot, and are
    zero in an empty one. ``named`` (features,) scores whether any keyword names a part. ``scenery``
    (images, slots) is how much of the border each keyword holds as a rule: where an image's
    keywords name the grass and the sky, little is left to be background.
    """
    claims = _cubed(_relative(parts.smooth(parts.scores(directions))))
    background = BACKGROUND_CLAIM * np.exp(
        -BORDER_DISCOUNT * border_fractions.sum(1, keepdims=True).clip(max=1)
    )
    background = UNNAMED_CLAIM + background * _cubed(1 - _relative(parts.vectors @ named))
    shares = _shares(np.concatenate([claims, background[:, None]], axis=1, dtype=np.float32))
    # One step of mean-field inference: a claim counts for more where like parts make it too.
    return parts.smooth(_shares(shares * np.sqrt(parts.smooth(shares))))


def _relative(scores: Floats) -> Floats:
    """Against the best part of the image: a keyword is somewhere in it, however faintly."""
    scores = scores.clip(0)
    return scores / scores.max(-1, keepdims=True).clip(1e-12)


def _cubed(values: Floats) -> Floats:
    """Sharpens the claims. With a square, a keyword spreads over backgrounds that often come with it."""
    return values * values * values


def _shares(claims: Floats) -> Floats:
    return claims / claims.sum(1, keepdims=True).clip(1e-12)
