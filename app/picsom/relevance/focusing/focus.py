"""What both focusing methods answer, once they are fitted to a keyword."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Index


@dataclass(frozen=True)
class SegmentScores:
    """Where a keyword is, in some images."""

    segments: Floats
    """(rows, nodes): the order of segments within an image; −inf in unused slots."""
    leaves: Bools
    """(rows, leaves): the leaves that make up the keyword's mask."""
    confidence: Floats
    """(rows,), from 0 to 1."""

    def ranked(self, place: int) -> Ints:
        """One image's nodes, best first. Of equal ones, the lower node comes first."""
        scores = self.segments[place]
        return np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]


class Focuser(Protocol):
    def __call__(self, index: Index, rows: Ints) -> SegmentScores: ...

    def strengths(self, index: Index, rows: Ints) -> Floats:
        """(rows,): each image's best score, on a scale that compares between images."""


def rest_of_library(index: Index, rows: Ints) -> Ints:
    rest = np.array(index.live)
    rest[rows] = False
    return np.flatnonzero(rest)
