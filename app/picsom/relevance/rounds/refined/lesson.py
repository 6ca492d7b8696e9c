"""Gather what the learner learns from: a bounded part of the marks, and a sample of the library."""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Ints
from picsom.relevance.evidence import Evidence, Objects
from picsom.relevance.index import Index
from picsom.relevance.rounds.refined.lineup import Lineup

MARKS_PER_SIDE = 200
REGIONS = 50
BACKGROUND = 96


@dataclass(frozen=True)
class Lesson:
    marked: Lineup
    labels: Bools
    pointed: Ints
    """The places in ``marked`` of the relevant parts of pictures."""
    background: Lineup
    background_rows: Ints

    @classmethod
    def of(cls, index: Index, evidence: Evidence, objects: Objects) -> "Lesson":
        keys = list(index.spaces_of(objects))
        regions = [evidence.regions[place] for place in _kept(len(evidence.regions), REGIONS)]
        sides = [rows[_kept(len(rows), MARKS_PER_SIDE)] for rows in (evidence.relevant, evidence.nonrelevant)]
        lineups = [Lineup.of_region(index, keys, region) for region in regions]
        lineups.append(Lineup.of_rows(index, keys, np.concatenate(sides)))
        labels = [region.relevant for region in regions] + [True] * len(sides[0]) + [False] * len(sides[1])
        pointed = np.flatnonzero([region.relevant and region.cover is not None for region in regions])
        background = _background(index)
        return cls(
            Lineup.joined(lineups),
            np.array(labels, bool),
            pointed,
            Lineup.of_rows(index, keys, background),
            background,
        )


def spread(count: int, most: int) -> Ints:
    """At most ``most`` evenly spaced places out of ``count``, the first among them."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)


def _kept(count: int, most: int) -> Ints:
    """The latest marks, which lie where the search now is, and an even sample of the earlier ones."""
    earlier = max(count - most // 2, 0)
    return np.r_[spread(earlier, most // 2), earlier:count]


def _background(index: Index) -> Ints:
    """The pictures with the lowest hashes, among a bounded number of rows."""
    rows = spread(len(index), 100 * BACKGROUND)
    return rows[np.argsort(index.hashes[rows])[:BACKGROUND]]
