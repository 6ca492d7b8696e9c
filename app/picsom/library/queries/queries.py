"""Queries: start one, mark its results, take the next round, and finish it."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path, PurePosixPath
from secrets import token_hex
from threading import Lock
from typing import Any
from weakref import ref

from pydantic import TypeAdapter
from sqlalchemy import Connection

from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.files.decoding import decode
from picsom.files.keywords import clean_keyword
from picsom.indexing.describing import as_jpeg
from picsom.library.cache import ResultCache
from picsom.library.context import LibraryContext
from picsom.library.listing import Page
from picsom.library.queries import marks as mark_log
from picsom.library.queries import ranking
from picsom.library.queries.feedback import CROPPING_SIDE, FeedbackBuilder
from picsom.library.queries.marks import MarkEntry
from picsom.library.queries.ranking import Question
from picsom.library.queries.types import Example, Mark, Query, QueryOptions, Round, StandingMark
from picsom.library.view import View
from picsom.limits import MAX_KEYWORD_LENGTH, MEGABYTE
from picsom.relevance.feedback import Feedback
from picsom.storage import images, keywords, queries

OPTIONS = TypeAdapter(QueryOptions)
ROUND = TypeAdapter(Round)
DEFAULTS = QueryOptions()
UPLOAD_QUALITY = 95


class Queries:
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
        options = question.options
        with self._catalogue.reading() as db:
            by_keywords = options.keyword or options.filter.keywords or options.filter.without
            revision = keywords.revision(db) if by_keywords else None
        return self._upcoming.get((ref(view), revision, question), lambda: self._answer(view, question))

    def upload(self, picture: bytes | Path) -> str:
        """Keep an image from outside the library, to use as an example. Returns its id."""
        jpeg = as_jpeg(decode(picture, CROPPING_SIDE).image, UPLOAD_QUALITY)
        upload = hashlib.sha256(jpeg).hexdigest()[:32]
        with self._catalogue.writing() as db:
            queries.add_upload(db, upload, jpeg)
        return upload

    def uploaded(self, upload: str) -> bytes:
        """A JPEG."""
        with self._catalogue.reading() as db:
            return queries.upload(db, upload)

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
            name = _checked_name(name) if name else _name_for(db, entries, options)
        first, shown = self._answer(view, Question(query, 1, options, mark_log.standing(entries)))
        with self._catalogue.writing() as db:
            queries.add(db, query, name, OPTIONS.dump_python(options, mode="json"))
            _store(db, query, entries, first, shown)
        return first

    def mark(self, query: str, marks: Sequence[Mark]) -> None:
        """Store marks without asking for the next round."""
        view = self._context.view()
        with self._catalogue.writing() as db:
            queries.find(db, query)
            entries = mark_log.from_marks(db, view, marks, queries.round_count(db, query))
            queries.add_marks(db, query, [entry._asdict() for entry in entries])

    def add_examples(self, query: str, examples: Sequence[Example]) -> None:
        """They count from the next round on."""
        view = self._context.view()
        with self._catalogue.writing() as db:
            queries.find(db, query)
            entries = mark_log.from_examples(db, view, examples)
            queries.add_marks(db, query, [entry._asdict() for entry in entries])

    def next_round(
        self,
        query: str,
        marks: Sequence[Mark] = (),
        *,
        after: int | None = None,
        doubtful: bool = False,
        reject_rest: bool = False,
    ) -> Round:
        """Store the marks and rank again. Images left unmarked are not shown again.

        They teach nothing, unless ``reject_rest`` marks those of the current round not relevant.
        ``after`` is the round that the caller has on show. If the query is past it, as after a
        double submit, the marks are stored and the answer is the round that is current.
        """
        with self._turn(query):
            view = self._context.view()
            with self._catalogue.reading() as db:
                question = _next_question(db, query)
                entries = mark_log.from_marks(db, view, marks, question.number - 1)
                if reject_rest:
                    entries += _rejections(db, question, entries)
            if after is not None and after != question.number - 1:
                self.mark(query, marks)
                return self.round(query)
            standing = mark_log.standing([*question.marks, *entries])
            answer, shown = self._upcoming_answer(
                view, replace(question, marks=standing, kind="doubtful" if doubtful else "best")
            )
            with self._catalogue.writing() as db:
                _store(db, query, entries, answer, shown)
            return answer

    def preview(self, query: str, *, reject_rest: bool = False) -> Round:
        """What ``next_round`` would answer with the marks stored so far. Nothing is stored."""
        with self._turn(query):
            with self._catalogue.reading() as db:
                question = _next_question(db, query)
                rejections = _rejections(db, question, []) if reject_rest else []
            standing = mark_log.standing([*question.marks, *rejections])
            return self._upcoming_answer(self._context.view(), replace(question, marks=standing))[0]

    def likely(self, query: str, at_least: float = 0.5) -> Round:
        """What ``accept`` would take: every unmarked image with at least this probability."""
        return self._likely(query, at_least)[0]

    def _likely(self, query: str, at_least: float) -> tuple[Round, list[int]]:
        if not 0 < at_least <= 1:
            raise InputError(f"A probability to accept is above 0 and at most 1, not {at_least}.")
        with self._catalogue.reading() as db:
            question = replace(_next_question(db, query), shown=(), kind="accepted", at_least=at_least)
        return self._answer(self._context.view(), question)

    def accept(self, query: str, at_least: float = 0.5) -> Round:
        """Mark the likely rest relevant, as one round that can be undone."""
        with self._turn(query):
            answer, shown = self._likely(query, at_least)
            with self._catalogue.writing() as db:
                _store(
                    db,
                    query,
                    [MarkEntry(answer.number, number, None, True) for number in shown],
                    answer,
                    shown,
                )
            return answer

    def undo_round(self, query: str, *, after: int | None = None) -> Round:
        """Drop the current round with the marks made during it, and return the one before."""
        with self._turn(query), self._catalogue.writing() as db:
            queries.find(db, query)
            current = queries.round_count(db, query)
            if after in (None, current):
                if current == 1:
                    raise ConflictError("This is the first round: there is none to go back to.")
                queries.remove_round(db, query, current)
        return self.round(query)

    def round(self, query: str, number: int | None = None) -> Round:
        """A round as it was shown; by default the current one."""
        with self._catalogue.reading() as db:
            queries.find(db, query)
            current = queries.round_count(db, query)
            if number is not None and not 1 <= number <= current:
                raise NotFoundError(f"There is no round {number}: this query has {current}.")
            return ROUND.validate_python(queries.answer(db, query, number or current))

    def get(self, query: str) -> Query:
        with self._catalogue.reading() as db:
            stored, log, shown = (
                queries.find(db, query),
                mark_log.read_log(db, query),
                queries.shown(db, query),
            )
            records = images.records(db, {entry.image for entry in log if entry.image})

        def public(entry: MarkEntry) -> StandingMark:
            image = records[entry.image].id if entry.image else None
            return StandingMark(image, entry.upload, bool(entry.relevant), entry.box, entry.round)

        standing = mark_log.standing(log)
        found = list(dict.fromkeys(entry.image for entry in standing if entry.relevant and entry.image))
        round_of = {number: place for place, numbers in enumerate(shown) for number in numbers}
        per_round = Counter(round_of.get(number) for number in found)
        return Query(
            id=query,
            name=stored.name,
            updated=stored.updated,
            options=OPTIONS.validate_python(stored.options),
            examples=[public(entry) for entry in log if entry.round == 0],
            marks=[public(entry) for entry in standing],
            found=[records[number].id for number in found],
            found_per_round=[per_round[place] for place in range(len(shown))],
            current=self.round(query),
        )

    def feedback(self, view: View, query: str) -> Feedback:
        with self._catalogue.reading() as db:
            question = _next_question(db, query)
        return self._feedback_builder.feedback(view, question.marks, question.options)[0]

    def listing(self, limit: int = 100, offset: int = 0) -> Page[Query]:
        """The most recently used first."""
        with self._catalogue.reading() as db:
            total = queries.count(db)
            ids = queries.latest(db, limit, offset) if offset < total else []
        return Page(total, [self.get(query) for query in ids])

    def change(self, query: str, *, name: str | None = None, options: QueryOptions | None = None) -> None:
        """New options hold from the next round."""
        changes: dict[str, Any] = {} if name is None else {"name": _checked_name(name)}
        if options:
            self.search(options=options)  # refuses options that no round could be answered with
            changes["options"] = OPTIONS.dump_python(options, mode="json")
        with self._catalogue.writing() as db:
            queries.find(db, query)
            queries.amend(db, query, **changes)

    def delete(self, query: str) -> None:
        with self._turn(query), self._catalogue.writing() as db:
            queries.find(db, query)
            queries.remove(db, query)


def _next_question(db: Connection, query: str) -> Question:
    options = OPTIONS.validate_python(queries.find(db, query).options)
    shown, marks = queries.shown(db, query), mark_log.standing(mark_log.read_log(db, query))
    return Question(query, len(shown) + 1, options, marks, tuple(chain.from_iterable(shown)))


def _rejections(db: Connection, question: Question, entries: Sequence[MarkEntry]) -> list[MarkEntry]:
    """A no for each image of the current round on which nothing has been said."""
    said = mark_log.standing([*question.marks, *entries])
    settled = {mark.image for mark in said if mark.relevant or mark.is_whole_image}
    rest = [number for number in queries.shown(db, question.query)[-1] if number not in settled]
    return [MarkEntry(question.number - 1, number, None, False) for number in rest]


def _store(
    db: Connection, query: str, entries: Sequence[MarkEntry], answer: Round, shown: Sequence[int]
) -> None:
    queries.find(db, query)
    if queries.round_count(db, query) != answer.number - 1:
        raise ConflictError("Another program has just changed this query. Send the marks again.")
    queries.add_marks(db, query, [entry._asdict() for entry in entries])
    queries.add_round(db, query, answer.number, shown, ROUND.dump_python(answer, mode="json"))


def _checked_name(name: str) -> str:
    try:
        return clean_keyword(name)
    except InputError as error:
        raise InputError(str(error).replace("keyword", "name", 1)) from None


def _name_for(db: Connection, examples: Sequence[MarkEntry], options: QueryOptions) -> str:
    if subject := ", ".join(options.phrases) or options.keyword:
        return _checked_name(subject[:MAX_KEYWORD_LENGTH])
    if examples and examples[0].image:
        path = images.records(db, [examples[0].image])[examples[0].image].first_path
        return f"Like {PurePosixPath(path or 'a picture').name}"
    return "Like an upload" if examples else "Browsing"
