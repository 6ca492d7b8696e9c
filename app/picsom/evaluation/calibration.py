"""Whether the probabilities and the estimate of what is left can be taken at their word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from picsom.arrays import Bools, Floats
from picsom.evaluation.means import mean
from picsom.evaluation.plots import Line, Plot
from picsom.evaluation.report import Cell, Report, Table
from picsom.evaluation.searcher import PAGE, Searcher, Start, draw_starts, to_find
from picsom.evaluation.study import Study
from picsom.library import Remaining

BINS = 10
COLUMNS = ["round", "calibration error", "in range", "below", "above", "median range", "dry", "dry and empty"]

METHOD = f"""The calibration error is the gap between the stated probability and the share of results that
match, in {BINS} equal bins of probability, weighted by their results. "In range" is how often the true
number of matches left lies in the stated range, which aims at 0.8; "below" and "above" are the misses.
"Dry" is how often the search says that it has run dry, and "dry and empty" how often that round then held
no match."""


class Claim(NamedTuple):
    """What one round said, and what was so."""

    round: int
    probabilities: Floats
    hits: Bools
    remaining: Remaining
    left: int


def calibration(study: Study, *, queries: int, rounds: int) -> Report:
    starts = draw_starts(study, queries)
    claims = [claim for start in study.track(starts, "Searching") for claim in _claims(study, start, rounds)]
    groups = {"all": claims}
    for claim in claims:
        groups.setdefault(str(claim.round), []).append(claim)
    rows: list[list[Cell]] = [[label, *_judged(group)] for label, group in groups.items()]
    stated, true, _ = _reliability(claims)
    lines = [Line.through("results", stated, true), Line.through("perfect", (0, 1), (0, 1))]
    plot = Plot("Reliability", "stated probability", "share that matches", lines)
    table = Table("Probabilities and ranges", COLUMNS, rows)
    return Report("Calibration", METHOD, [table], [plot], {"queries": len(starts)})


def _claims(study: Study, start: Start, rounds: int) -> Iterator[Claim]:
    left = to_find(study, start)
    for number, (answer, hits) in enumerate(Searcher().rounds(study, start, rounds * PAGE), 1):
        assert answer.remaining, "the refined method estimates once it has an example"
        yield Claim(
            number, np.array([one.probability for one in answer.results]), hits, answer.remaining, left
        )
        left -= int(hits.sum())


def _reliability(claims: Sequence[Claim]) -> tuple[Floats, Floats, Floats]:
    """For each bin that has results: their mean probability, the share that match, and their number."""
    probabilities = np.concatenate([claim.probabilities for claim in claims])
    hits = np.concatenate([claim.hits for claim in claims])
    _, bins = np.unique(np.minimum((probabilities * BINS).astype(int), BINS - 1), return_inverse=True)
    sizes = np.bincount(bins).astype(float)
    return np.bincount(bins, probabilities) / sizes, np.bincount(bins, hits) / sizes, sizes


def calibration_error(claims: Sequence[Claim]) -> float:
    stated, true, sizes = _reliability(claims)
    return float(np.average(abs(stated - true), weights=sizes))


def _judged(claims: Sequence[Claim]) -> list[Cell]:
    return [
        calibration_error(claims),
        mean([claim.remaining.low <= claim.left <= claim.remaining.high for claim in claims]),
        mean([claim.left < claim.remaining.low for claim in claims]),
        mean([claim.left > claim.remaining.high for claim in claims]),
        round(np.median([claim.remaining.high - claim.remaining.low for claim in claims])),
        mean([claim.remaining.dry for claim in claims]),
        mean([not claim.hits.any() for claim in claims if claim.remaining.dry]),
    ]
