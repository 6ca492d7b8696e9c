"""Choose descriptors greedily (Viitaniemi and Laaksonen, section 7.2)."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from picsom.evaluation.means import mean
from picsom.evaluation.rankings import ANY, BEST, Ranked, Truths, curves, pooled_error, ranked
from picsom.evaluation.report import Cell, Table
from picsom.evaluation.study import Study
from picsom.library import FocusOptions

EVERY, ODD, EVEN = slice(None), slice(0, None, 2), slice(1, None, 2)
AREAS = ["all descriptors", "selected", "held out"]


class DescriptorSelection(NamedTuple):
    keyword: str
    ranking: str
    task: str
    descriptors: list[str]
    error: float | None
    areas: list[list[float]]
    """For each of ``AREAS``, the area under each image's curve."""


def segment_descriptors(study: Study) -> list[str]:
    return [
        one.space.removesuffix("-segments") for one in study.library.maps.listing() if one.kind == "segments"
    ]


def select(descriptors: Sequence[str], error: Callable[[frozenset[str]], float | None]) -> list[str]:
    """Add the descriptor that lowers the error most, until none lowers it. In the order of choosing."""
    chosen: list[str] = []
    least = float("inf")
    while True:
        errors = {name: error(frozenset([*chosen, name])) for name in descriptors if name not in chosen}
        better = {name: value for name, value in errors.items() if value is not None and value < least}
        if not better:
            return chosen
        chosen.append(min(better, key=better.__getitem__))
        least = better[chosen[-1]]


def selections(
    study: Study, keyword: str, truths: Truths, options: FocusOptions, label: str
) -> Iterator[DescriptorSelection]:
    """One for each of the two tasks of the paper's table 1."""
    known = segment_descriptors(study)

    @cache
    def ranking(descriptors: frozenset[str]) -> list[Ranked]:
        return ranked(study, keyword, truths, replace(options, descriptors=tuple(sorted(descriptors))))

    def chosen_on(pictures: slice, task: str) -> list[str]:
        return select(known, lambda some: pooled_error(ranking(some)[pictures], task))

    def areas(descriptors: Sequence[str], pictures: slice, task: str) -> list[float]:
        return [curve.area for curve in curves(ranking(frozenset(descriptors or known))[pictures], task)]

    for task in (ANY, BEST):
        if chosen := chosen_on(EVERY, task):
            error = pooled_error(ranking(frozenset(chosen)), task)
            held_out = areas(chosen_on(ODD, task), EVEN, task) + areas(chosen_on(EVEN, task), ODD, task)
            found = [areas(known, EVERY, task), areas(chosen, EVERY, task), held_out]
            yield DescriptorSelection(keyword, label, task, chosen, error, found)


def selection_tables(selected: Sequence[DescriptorSelection]) -> list[Table]:
    summary: list[list[Cell]] = []
    for ranking, task in dict.fromkeys((one.ranking, one.task) for one in selected):
        group = [one for one in selected if (one.ranking, one.task) == (ranking, task)]
        areas = [mean([area for one in group for area in one.areas[kind]]) for kind in range(len(AREAS))]
        firsts = Counter(one.descriptors[0] for one in group).most_common()
        summary.append([ranking, task, *areas, ", ".join(f"{name} {count}" for name, count in firsts)])
    each: list[list[Cell]] = [
        [one.keyword, one.ranking, one.task, ", ".join(one.descriptors), one.error, *map(mean, one.areas)]
        for one in selected
    ]
    columns = ["keyword", "ranking", "task", "descriptors", "equal error rate", *AREAS]
    return [
        Table("What selecting descriptors gains", ["ranking", "task", *AREAS, "chosen first"], summary),
        Table("Selected descriptors, the most useful first", columns, each),
    ]
