"""Answer one round: from the marks that hold and the images shown so far, to results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from picsom.errors import InputError, LimitError
from picsom.library.context import LibraryContext
from picsom.library.queries.duplicates import group_duplicates
from picsom.library.queries.feedback import FeedbackBuilder
from picsom.library.queries.marks import MarkEntry
from picsom.library.queries.types import QueryOptions, Result, Round, RoundKind, SamplingFrame
from picsom.library.view import View
from picsom.limits import MAX_MARKS, MAX_PAGE_SIZE, MAX_PHRASES
from picsom.relevance.feedback import Objects, Request
from picsom.relevance.index import Index
from picsom.relevance.rounds import METHODS
from picsom.relevance.rounds.elusion import simple_random_sample
from picsom.storage import images

LOOK_AHEAD = 8
"""Pages of results in which near-duplicates are looked for."""


@dataclass(frozen=True)
class Question:
    query: str
    number: int
    options: QueryOptions
    marks: tuple[MarkEntry, ...]
    shown: tuple[int, ...] = ()
    kind: RoundKind = "best"
    at_least: float = 0.0


def check(options: QueryOptions) -> None:
    if not 1 <= options.page_size <= MAX_PAGE_SIZE:
        raise LimitError(f"A round has 1 to {MAX_PAGE_SIZE} results, not {options.page_size}.")
    if options.method not in METHODS:
        raise InputError(f"There is no method {options.method!r}. Choose {' or '.join(METHODS)}.")
    if options.objects not in get_args(Objects):
        raise InputError(f"Objects are {', '.join(get_args(Objects))}; not {options.objects!r}.")
    if options.candidates is not None and options.candidates < 1:
        raise InputError("A round needs at least one candidate.")
    if max(len(options.phrases), len(options.unwanted)) > MAX_PHRASES:
        raise LimitError(f"A query has at most {MAX_PHRASES} phrases, and as many unwanted ones.")


def _with_descriptors(index: Index, descriptors: Sequence[str] | None) -> Index:
    if descriptors is None:
        return index
    known = {key.descriptor for key in index.spaces}
    if not descriptors or not set(descriptors) <= known:
        raise InputError(
            f"This library's descriptors are {', '.join(sorted(known))}; not {list(descriptors)}."
        )
    return replace(
        index, spaces={key: space for key, space in index.spaces.items() if key.descriptor in descriptors}
    )


def answer(
    context: LibraryContext, builder: FeedbackBuilder, view: View, question: Question
) -> tuple[Round, list[int]]:
    """The round, and the numbers of all the images in it."""
    options = question.options
    index = _with_descriptors(view.ready_index, options.descriptors)
    feedback, tagged, rejected = builder.feedback(view, question.marks, options)
    spaces = index.spaces_of(options.objects)
    if not spaces:
        raise InputError(f"The chosen descriptors do not describe {options.objects}.")
    if (options.phrases or options.unwanted) and all(space.role != "text" for space in spaces.values()):
        raise InputError("Words need the descriptor that understands them: do not leave it out.")
    with context.catalogue.reading() as db:
        allowed = view.allowed(db, options.filter).copy()
    allowed[tagged] = allowed[rejected] = False
    allowed[view.described([*question.shown, *(mark.image for mark in question.marks if mark.image)])] = False

    grouped = options.group_duplicates and question.kind in ("best", "doubtful")
    count = MAX_MARKS if question.kind == "accepted" else options.page_size * (LOOK_AHEAD if grouped else 1)
    frame = None
    if question.kind == "check":
        frame = SamplingFrame(int(np.count_nonzero(allowed)), len(tagged))
        allowed, count = simple_random_sample(allowed, f"{question.query} {question.number}"), MAX_PAGE_SIZE
    order: Literal["best", "doubtful"] = "doubtful" if question.kind == "doubtful" else "best"
    marked = {mark.image for mark in question.marks}
    request = Request(
        allowed,
        count,
        options.objects,
        options.candidates,
        options.every_level,
        order,
        question.at_least,
        page=options.page_size if question.kind == "best" else 0,
        skipped=view.described([number for number in question.shown if number not in marked]),
    )
    ranking = METHODS[options.method](index, feedback, request)
    if ranking.probabilities is None and question.kind in ("doubtful", "accepted") and len(ranking.rows):
        raise InputError("This needs probabilities: use the refined method, with something marked relevant.")

    places = range(len(ranking.rows))
    groups = (
        group_duplicates(view, ranking.rows, options.page_size)
        if grouped
        else {place: [] for place in places}
    )
    numbers = view.numbers[ranking.rows].tolist()
    shown = [numbers[place] for leader, others in groups.items() for place in (leader, *others)]
    with context.catalogue.reading() as db:
        records = images.records(db, shown)
    results = [
        Result(
            image=records[numbers[place]].id,
            score=float(ranking.scores[place]),
            probability=None if ranking.probabilities is None else float(ranking.probabilities[place]),
            node=int(ranking.nodes[place]),
            width=records[numbers[place]].width,
            height=records[numbers[place]].height,
            duplicates=tuple(records[numbers[other]].id for other in others),
            exploring=place in ranking.exploring,
        )
        for place, others in groups.items()
    ]
    if ranking.exploring:
        results.sort(key=lambda result: -result.score)
    weights = {str(key): float(weight) for key, weight in ranking.weights.items()}
    remaining = None if frame else ranking.remaining
    return Round(
        question.query, question.number, question.kind, results, weights, remaining, ranking.guesses, frame
    ), shown
