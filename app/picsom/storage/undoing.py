"""Undo and redo changes in any order, and never at the cost of a later one.

A row goes back only if it is still as the change left it, and is deleted only if no other row points to it.
"""

from collections.abc import Sequence

from sqlalchemy import Connection, Table, select, update
from sqlalchemy.exc import IntegrityError

from picsom.errors import ConflictError
from picsom.storage import history, keyword_tree, rows
from picsom.storage.history import Change
from picsom.storage.rows import Key, Values, key_of
from picsom.storage.tables import changes
from picsom.storage.writer import Step, Writer

CHANGED_SINCE = "what it changed has been changed again since"


def reverse(db: Connection, change: Change) -> int:
    """Undo it, or redo it if it is undone. Returns how many rows were left, having changed since."""
    try:
        steps = history.steps_of(db, change.id)
        if not change.undone:
            steps = [
                step._replace(transitions=[pair[::-1] for pair in step.transitions]) for step in steps[::-1]
            ]
        outcomes = [_replay(Writer(db), step) for step in steps]
        if not any(written for written, _ in outcomes):
            raise ConflictError(CHANGED_SINCE)
        keyword_tree.load(db).check()
    except (ConflictError, IntegrityError) as error:
        reason = error if isinstance(error, ConflictError) else "something that it needs is gone"
        verb = "redone" if change.undone else "undone"
        raise ConflictError(f"This cannot be {verb}, because {reason}: {change.summary}.") from error
    db.execute(update(changes).where(changes.c.id == change.id).values(undone=not change.undone))
    return sum(kept for _, kept in outcomes)


def _replay(writer: Writer, step: Step) -> tuple[int, int]:
    """Returns how many rows were written, and how many were left."""
    table = step.table
    keys = [key_of(table, old or new or {}) for old, new in step.transitions]
    current = rows.with_keys(writer.db, table, keys)
    going, coming, kept = [], [], 0
    for key, (old, new) in zip(keys, step.transitions, strict=True):
        row = current.get(key)
        if row and old and new:
            # Of a row that stays, only the columns that the change wrote are its concern.
            written = [name for name in new if old[name] != new[name]]
            old, new = (row | {name: side[name] for name in written} for side in (old, new))
        if row != old:
            if not step.separable:
                raise ConflictError(CHANGED_SINCE)
            kept += row != new
        elif new:
            coming.append(new)
        elif row:
            going.append(row)
    in_use = _in_use(writer.db, table, going)
    if in_use and not step.separable:
        raise ConflictError("later changes build on it")
    going = [row for row in going if key_of(table, row) not in in_use]
    writer.remove(table, going)
    writer.put(table, coming)
    return len(going) + len(coming), kept


def _in_use(db: Connection, table: Table, going: Sequence[Values]) -> set[Key]:
    """The keys of those rows that others point to."""
    used = set()
    for link in rows.links_to(table):
        columns = [element.parent for element in link.elements]
        if link.table is table:
            found = {
                tuple(row[column.name] for column in columns) for row in rows.dependants(db, link, going)
            }
        else:
            conditions = rows.among(columns, (rows.target_of(link, row) for row in going))
            found = {
                tuple(row)
                for where in conditions
                for row in db.execute(select(*columns).where(*where).distinct())
            }
        used |= {key_of(table, row) for row in going if rows.target_of(link, row) in found}
    return used
