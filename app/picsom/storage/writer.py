"""Write rows so that each one's before and after is known: to the keywords' counts, and to the history."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, insert

from picsom.storage import keyword_counts, rows
from picsom.storage.catalogue import upsert
from picsom.storage.rows import Transition, Values, key_of


class Step(NamedTuple):
    table: Table
    transitions: Sequence[Transition]
    separable: bool
    """Its rows stand each for itself, so an undo may leave those that have changed since."""


class Writer:
    """Keywords and taggings are written through one of these and in no other way."""

    def __init__(self, db: Connection) -> None:
        self.db = db

    def add(self, table: Table, new: Sequence[Values], *, separable: bool = False) -> list[Values]:
        """Returns the rows as stored, in the order of their keys."""
        if not new:
            return []
        stored = rows.values_of(self.db, insert(table).returning(table), new)
        stored.sort(key=lambda row: key_of(table, row))
        self._note(Step(table, [(None, row) for row in stored], separable))
        return stored

    def put(self, table: Table, new: Iterable[Values], *, separable: bool = False) -> None:
        """Insert whole rows, or replace those that have their keys."""
        if not (wanted := {key_of(table, row): row for row in new}):
            return
        before, statement = rows.with_keys(self.db, table, wanted), upsert(self.db, table)
        replaced = {column.name: column for column in statement.excluded}
        replacing = statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=replaced)
        stored = rows.values_of(self.db, replacing.returning(table), list(wanted.values()))
        stored.sort(key=lambda row: key_of(table, row))
        transitions = [(before.get(key_of(table, row)), row) for row in stored]
        self._note(Step(table, [(old, row) for old, row in transitions if old != row], separable))

    def update(
        self, table: Table, *where: ColumnElement[bool], separable: bool = False, **values: Any
    ) -> None:
        """``values`` are plain values, and no part of the key."""
        self.put(table, [row | values for row in rows.matching(self.db, table, *where)], separable=separable)

    def delete(self, table: Table, *where: ColumnElement[bool], separable: bool = False) -> None:
        self.remove(table, rows.matching(self.db, table, *where), separable=separable)

    def remove(self, table: Table, old: Sequence[Values], *, separable: bool = False) -> None:
        """Delete whole rows that have just been read, after those that would go with them."""
        if not old:
            return
        for link in rows.links_to(table):
            if link.ondelete == "CASCADE":
                self.remove(link.table, rows.dependants(self.db, link, old), separable=separable)
        for where in rows.among(list(table.primary_key), (key_of(table, row) for row in old)):
            self.db.execute(delete(table).where(*where))
        in_order = sorted(old, key=lambda row: key_of(table, row))
        self._note(Step(table, [(row, None) for row in in_order], separable))

    def _note(self, step: Step) -> None:
        keyword_counts.follow(self.db, step.table, step.transitions)
