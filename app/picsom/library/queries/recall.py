"""What a query's checks for misses say of its recall."""

from collections.abc import Iterable
from dataclasses import dataclass

from picsom.library.queries.types import Query, Round
from picsom.relevance.rounds.elusion import CONFIDENCE, match_interval


@dataclass(frozen=True)
class Recall:
    sampled: int
    unjudged: int
    """Sampled images with no mark. They could be either, and so widen the interval."""
    hits: int
    population: int
    """The unseen images from which the sample was drawn."""
    found: int
    missed_low: int
    missed_high: int
    recall_low: float
    recall_high: float
    confidence: float = CONFIDENCE


def recall_of(query: Query, latest_first: Iterable[Round]) -> Recall | None:
    """By the latest check, and the marks that hold now. None if there has been no check."""
    checks = _pooled_checks(latest_first)
    if not checks or not (frame := checks[-1].frame):
        return None
    sample = {result.image for check in checks for result in check.results}
    found = set(query.found)
    hits, unjudged = len(sample & found), len(sample - {mark.image for mark in query.marks})
    earlier = {mark.image for mark in query.marks if mark.round < checks[-1].number}
    found_since = len(found - earlier)
    bounds = match_interval(frame.population, len(sample), hits, unjudged)
    low, high = (max(matches - found_since, 0) for matches in bounds)
    total = len(found) + frame.tagged
    least, most = (total / (total + missed) if missed else 1.0 for missed in (high, low))
    return Recall(len(sample), unjudged, hits, frame.population, total, low, high, least, most)


def _pooled_checks(latest_first: Iterable[Round]) -> list[Round]:
    """Checks are one sample as long as each drew from just what the one before had left."""
    checks: list[Round] = []
    left = None
    for one in latest_first:
        if one.frame and left in (None, one.frame.population - len(one.results)):
            checks.append(one)
            left = one.frame.population
        elif checks:
            break
    return checks
