"""How long each level of a map is trained, and how its neighbourhood shrinks."""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats

FIRST_REACH = 3.0
LAST_REACH = 1.25


@dataclass(frozen=True)
class Schedule:
    presentations: int
    """How often each vector is shown to a level."""
    vectors_per_unit: int | None = None
    """Train a small level on a sample of this many vectors for each of its units. None takes all."""

    def reaches(self) -> Floats:
        """For each presentation, the distance in units at which a vector's pull falls to zero."""
        return np.geomspace(LAST_REACH, FIRST_REACH, self.presentations)[::-1]


FAST = Schedule(presentations=8, vectors_per_unit=128)
PAPER = Schedule(presentations=100)
