"""Notice when competition has driven a keyword off the thing that it shares with another.

Where "jet" takes the aircraft, "plane" is left with the sky. The sign is that the keyword ends on
stuff which a broader keyword names already. Things on most of its images are then synonyms.
"""

import numpy as np

from picsom.arrays import Ints
from picsom.relevance.focusing.competition import Models
from picsom.relevance.focusing.parts import Parts

LEAST_STUFF = 0.4
MOST_STUFF_OF_A_THING = 0.2
LEAST_CORRELATION = 0.25
LEAST_IMAGES_APART = 32


def synonyms(models: Models, parts: Parts, slots: Ints) -> Ints:
    """The keywords that should not compete with keyword 0, given the images that it was fitted to."""
    if models.stuff[0] < LEAST_STUFF:
        return np.zeros(0, np.intp)
    own = slots[:, 0] == 0
    together, apart = (np.bincount(slots[side].ravel(), minlength=len(models.stuff)) for side in (own, ~own))
    scores = parts.vectors[own][parts.areas[own] > 0] @ models.directions.T
    scores -= scores.mean(0)
    scores /= np.linalg.norm(scores, axis=0).clip(1e-9)
    broader = (scores[:, 0] @ scores >= LEAST_CORRELATION) & (apart >= LEAST_IMAGES_APART)
    usual_things = (2 * together >= together[0]) & (models.stuff < MOST_STUFF_OF_A_THING)
    return np.flatnonzero((usual_things & ~broader & broader.any())[:-1])
