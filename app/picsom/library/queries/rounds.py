"""Start a query, and take its rounds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from secrets import token_hex
from threading import Lock
from typing import Any
from weakref import ref

from sqlalchemy import Connection

from picsom.errors import ConflictError, InputError
from picsom.library.cache import ResultCache
from picsom.library.context import LibraryContext
from picsom.library.queries import marks as mark_log
from picsom.library.queries import ranking, records
from picsom.library.queries.feedback import FeedbackBuilder
from picsom.library.queries.marks import MarkEntry
from picsom.library.queries.ranking import Question
from picsom.library.queries.types import Example, Mark, QueryOptions, Result, Round
from picsom.library.view import View
from picsom.limits import MEGABYTE
from picsom.relevance.feedback import Feedback
from picsom.storage import history, images, keywords, queries
from picsom.storage.history import Change, pictures
from picsom.storage.writer import Writer

DEFAULTS = QueryOptions()
LEAST_PROBABILITY = 0.01
"""Down to which the images of a named set are looked for among the likely ones."""


class Rounds:
    """Ranking happens outside transactions. What depends on other marks is settled in the one that stores."""

    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self._catalogue = context.catalogue
        self._feedback_builder = FeedbackBuilder(context)
        self._upcoming = ResultCache(4 * MEGABYTE)
        self._turns = [Lock() for _ in range(64)]

    def _turn(self, query: str) -> Lock:
        """Rounds of one query follow each other; those of different queries run side by side."""
        return self._turns[hash(query) % len(self._turns)]

    def _answer(self, view: View, question: Question) -> tuple[Round, list[int]]:
        return ranking.answer(self._context, self._feedback_builder, view, question)

    def _upcoming_answer(self, view: View, question: Question) -> tuple[Round, list[int]]:
        """Remembered, so that a round that has been previewed only needs storing."""
        if question.kind == "check":
            return self._answer(view, question)
        with self._catalogue.reading() as db:
            revision = keywords.revision(db)
        return self._upcoming.get((ref(view), revision, question), lambda: self._answer(view, question))

    def search(
        self, examples: Sequence[Example] = (), options: QueryOptions = DEFAULTS, marks: Sequence[Mark] = ()
    ) -> Round:
        """One round, with no query stored."""
        ranking.check(options)
        view = self._context.view()
        with self._catalogue.reading() as db:
            entries = mark_log.from_examples(db, view, examples) + mark_log.from_marks(db, view, marks, 1)
        return self._answer(view, Question("", 1, options, mark_log.standing(entries)))[0]

    def start(
        self, examples: Sequence[Example] = (), options: QueryOptions = DEFAULTS, name: str | None = None
    ) -> Round:
        ranking.check(options)
        view, query = self._context.view(), token_hex(8)
        with self._catalogue.reading() as db:
            entries = mark_log.from_examples(db, view, examples)
            name = records.checked_name(name) if name else records.default_name(db, entries, options)
        first, shown = self._answer(view, Question(query, 1, options, mark_log.standing(entries)))
        with self._catalogue.writing() as db:
            queries.add(db, query, name, records.dumped_options(db, options))
            records.add_round(Writer(db), first, shown)
            mark_log.append(Writer(db), query, entries)
        return first

    def change(
        self, query: str, *, name: str | None = None, options: QueryOptions | None = None
    ) -> Change | None:
        """New options hold from the next round."""
        values: dict[str, Any] = {} if name is None else {"name": records.checked_name(name)}
        if options:
            self.search(options=options)  # refuses options that no round could be answered with
        with history.recording(self._catalogue, query) as change:
            old = queries.find(change.db, query).name
            if options:
                values["options"] = records.dumped_options(change.db, options)
            queries.amend(change, query, **values)
            change.summary = f"Changed the options of “{old}”" if options else f"Renamed “{old}” to “{name}”"
        return change.entry

    def next_round(
        self,
        query: str,
        marks: Sequence[Mark] = (),
        *,
        after: int | None = None,
        doubtful: bool = False,
        check: bool = False,
        reject_rest: bool = False,
        unseen: Sequence[str] = (),
    ) -> Round:
        """Store the marks and rank again. Images left unmarked are not shown again, unless ``unseen``.

        They teach nothing, unless ``reject_rest`` marks those of the current round not relevant.
        ``after`` is the round that the caller has on show. If the query is past it, as after a
        double submit, the marks are stored and the answer is the round that is current.
        ``check`` gives a random sample of the unseen images instead of the best ones.
        """
        with self._turn(query):
            view = self._context.view()
            with self._catalogue.frozen() as db:
                question, entries, _ = _leaving_round(db, view, query, marks, reject_rest, unseen)
            is_repeat = after not in (None, question.number - 1)
            question = replace(question, kind="check" if check else "doubtful" if doubtful else "best")
            ranked = None if is_repeat else self._upcoming_answer(view, question)
            with history.recording(self._catalogue, query) as change:
                db = change.db
                now, entries, seen = _leaving_round(
                    db, view, query, marks, reject_rest and not is_repeat, unseen
                )
                mark_log.append(change, query, entries)
                name = queries.find(db, query).name
                if ranked is None:
                    answer = records.round_of(db, query)
                    change.summary = f"{mark_log.summary(entries)} in “{name}”"
                else:
                    answer, shown = ranked
                    _check_next(now.number, answer)
                    queries.set_shown(change, query, answer.number - 1, seen)
                    records.add_round(change, answer, shown)
                    change.summary = f"Went on to round {answer.number} of “{name}”"
            return replace(answer, change=change.entry)

    def preview(self, query: str, *, reject_rest: bool = False, unseen: Sequence[str] = ()) -> Round:
        """What ``next_round`` would answer with the marks stored so far. Nothing is stored."""
        with self._turn(query):
            view = self._context.view()
            with self._catalogue.frozen() as db:
                question, _, _ = _leaving_round(db, view, query, (), reject_rest, unseen)
            return self._upcoming_answer(view, question)[0]

    def likely(self, query: str, at_least: float = 0.5) -> Round:
        """What ``accept`` would take: every unmarked image with at least this probability."""
        if not 0 < at_least <= 1:
            raise InputError(f"A probability to accept is above 0 and at most 1, not {at_least}.")
        with self._catalogue.frozen() as db:
            question = replace(_next_question(db, query), shown=(), kind="accepted", at_least=at_least)
        return self._answer(self._context.view(), question)[0]

    def accept(self, query: str, at_least: float = 0.5, ids: Sequence[str] | None = None) -> Round:
        """Mark the likely rest relevant, or exactly the images named, as one round. No mark is overruled."""
        with self._turn(query):
            likely = self.likely(query, at_least if ids is None else LEAST_PROBABILITY)
            results = likely.results if ids is None else self._results_for(ids, likely.results)
            with history.recording(self._catalogue, query) as change:
                db = change.db
                question = _next_question(db, query)
                _check_next(question.number, likely)
                numbered = zip(images.numbers_of(db, [each.image for each in results]), results, strict=True)
                marked = {mark.image for mark in question.marks if mark.relevant or mark.is_whole_image}
                taken = {number: result for number, result in numbered if number not in marked}
                answer = replace(likely, results=list(taken.values()))
                records.add_round(change, answer, list(taken))
                yes = MarkEntry(answer.number, None, None, True)
                entries = [
                    yes._replace(image=number, probability=each.probability) for number, each in taken.items()
                ]
                mark_log.append(change, query, entries)
                change.summary = f"Accepted {pictures(len(taken))} in “{queries.find(db, query).name}”"
            return replace(answer, change=change.entry)

    def _results_for(self, ids: Sequence[str], likely: Sequence[Result]) -> list[Result]:
        """An image that is no longer likely has no probability: it is the person's own choice."""
        known = {result.image: result for result in likely}
        view = self._context.view()
        with self._catalogue.reading() as db:
            others = images.records(db, images.numbers_of(db, [image for image in ids if image not in known]))
        for number, image in others.items():
            whole = len(view.image_rows.segmentation(view.row(number)).areas) - 1
            known[image.id] = Result(image.id, 0.0, None, whole, image.width, image.height)
        return [known[image] for image in ids]

    def undo_round(self, query: str, *, after: int | None = None) -> Round:
        """Drop the current round with the marks on its results, and return the one before."""
        with self._turn(query), history.recording(self._catalogue, query) as change:
            name, current = queries.find(change.db, query).name, queries.round_count(change.db, query)
            if after in (None, current):
                if current == 1:
                    raise ConflictError("This is the first round: there is none to go back to.")
                queries.remove_round(change, query, current)
            change.summary = f"Dropped round {current} of “{name}”"
            answer = records.round_of(change.db, query)
        return replace(answer, change=change.entry)

    def feedback(self, view: View, query: str) -> Feedback:
        with self._catalogue.frozen() as db:
            question = _next_question(db, query)
        return self._feedback_builder.feedback(view, question.marks, question.options)[0]


def _next_question(db: Connection, query: str) -> Question:
    options = records.options_of(db, queries.find(db, query))
    shown, marks = queries.shown(db, query), mark_log.standing(mark_log.read_log(db, query))
    return Question(query, len(shown) + 1, options, marks, tuple(chain.from_iterable(shown)))


def _leaving_round(
    db: Connection, view: View, query: str, marks: Sequence[Mark], reject_rest: bool, unseen: Sequence[str]
) -> tuple[Question, list[MarkEntry], list[int]]:
    """The next question, the new marks that it rests on, and the current round's images that were seen."""
    question = _next_question(db, query)
    number, on_show = queries.current(db, query)
    entries = mark_log.from_marks(db, view, marks, number)
    said = mark_log.standing([*question.marks, *entries])
    hidden = _with_duplicates(db, query, unseen).intersection(on_show) - {mark.image for mark in said}
    seen = [image for image in on_show if image not in hidden]
    if reject_rest:
        settled = {mark.image for mark in said if mark.relevant or mark.is_whole_image}
        entries += [MarkEntry(number, image, None, False) for image in seen if image not in settled]
    shown = tuple(image for image in question.shown if image not in hidden)
    return replace(question, marks=mark_log.standing([*question.marks, *entries]), shown=shown), entries, seen


def _with_duplicates(db: Connection, query: str, ids: Sequence[str]) -> set[int]:
    results = records.round_of(db, query).results if ids else []
    behind = (image for result in results if result.image in ids for image in result.duplicates)
    return set(images.numbers_of(db, [*ids, *behind]))


def _check_next(number: int, answer: Round) -> None:
    if number != answer.number:
        raise ConflictError("Another program has just changed this query. Send the marks again.")
