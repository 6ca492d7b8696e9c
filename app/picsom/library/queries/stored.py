"""Read, list and delete stored queries."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, Row

from picsom.library.context import LibraryContext
from picsom.library.listing import Page
from picsom.library.queries import marks as mark_log
from picsom.library.queries import records
from picsom.library.queries.marks import MarkEntry
from picsom.library.queries.recall import Recall, recall_of
from picsom.library.queries.types import Query, Round, StandingMark
from picsom.storage import history, images, keyword_tree, keywords, queries
from picsom.storage.history import Change


class StoredQueries:
    _context: LibraryContext

    def get(self, query: str) -> Query:
        with self._context.catalogue.frozen() as db:
            return _state(db, query)

    def round(self, query: str, number: int | None = None) -> Round:
        """A round as it was shown; by default the current one."""
        with self._context.catalogue.frozen() as db:
            return records.round_of(db, query, number)

    def recall(self, query: str) -> Recall | None:
        """What the latest check for misses says of the share found. None before any."""
        with self._context.catalogue.frozen() as db:
            state = _state(db, query)
            numbers = range(state.current.number, 0, -1)
            return recall_of(state, (records.round_of(db, query, number) for number in numbers))

    def listing(self, limit: int = 100, offset: int = 0) -> Page[Query]:
        """The most recently used first."""
        with self._context.catalogue.frozen() as db:
            total = queries.count(db)
            ids = queries.latest(db, limit, offset) if offset < total else []
            return Page(total, [_state(db, query) for query in ids])

    def delete(self, query: str) -> Change | None:
        with history.recording(self._context.catalogue) as change:
            change.summary = f"Deleted the query “{queries.find(change.db, query).name}”"
            queries.remove(change, query)
        return change.entry


def _state(db: Connection, query: str) -> Query:
    stored, log, shown = queries.find(db, query), mark_log.read_log(db, query), queries.shown(db, query)
    standing = mark_log.standing(log)
    found = list(dict.fromkeys(entry.image for entry in standing if entry.relevant and entry.image))
    rejected = [mark.image for mark in standing if mark.image and mark.is_whole_image and not mark.relevant]
    saved_as, taken_out = _saving(db, stored, found)
    ids = images.records(db, {*(entry.image for entry in log if entry.image), *taken_out})

    def public(entry: MarkEntry) -> StandingMark:
        image = ids[entry.image].id if entry.image else None
        return StandingMark(image, entry.upload, bool(entry.relevant), entry.box, entry.round)

    round_of = {number: place for place, numbers in enumerate(shown) for number in numbers}
    per_round = Counter(round_of.get(number) for number in found)
    return Query(
        id=query,
        name=stored.name,
        updated=stored.updated,
        options=records.options_of(db, stored),
        examples=[public(entry) for entry in log if entry.round == 0],
        marks=[public(entry) for entry in standing],
        found=[ids[number].id for number in found],
        found_per_round=[per_round[place] for place in range(len(shown))],
        current=records.round_of(db, query),
        rejected=[ids[number].id for number in rejected],
        saved_as=saved_as,
        taken_out=[ids[number].id for number in taken_out],
    )


def _saving(db: Connection, query: Row[Any], found: list[int]) -> tuple[str | None, list[int]]:
    if not query.saved_as or query.saved_as not in (tree := keyword_tree.load(db)):
        return None, []
    taken_out = keywords.members_among(db, query.saved_as, set(query.saved) - set(found))
    return tree[query.saved_as].name, sorted(taken_out)
