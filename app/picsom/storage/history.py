"""The log of what people have changed. Each change is one transaction and one entry, whatever it writes."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, DateTime, LargeBinary, Select, Table, delete, func, insert, select

from picsom.errors import ConflictError
from picsom.storage.catalogue import CHUNK, Catalogue, chunks, now
from picsom.storage.rows import Values
from picsom.storage.tables import change_steps, changes, metadata
from picsom.storage.writer import Step, Writer

KEPT_CHANGES = 100_000
AUTHOR: ContextVar[str | None] = ContextVar("author", default=None)
"""Who makes the changes in this context, so that "undo" can mean one's own latest."""

_ENTRIES = select(*changes.c["id", "summary", "made", "query", "undone"]).order_by(changes.c.id.desc())


@dataclass(frozen=True)
class Change:
    id: int
    summary: str
    made: datetime
    """In UTC."""
    query: str | None
    """The query in which it was made."""
    undone: bool


class Recording(Writer):
    def __init__(self, db: Connection) -> None:
        super().__init__(db)
        self.summary = ""
        """What was done, as a sentence for the user."""
        self.steps: list[Step] = []
        self.entry: Change | None = None
        """Set when the recording ends, unless nothing was written."""

    def _note(self, step: Step) -> None:
        super()._note(step)
        # A database limits the size of a value.
        size = CHUNK if step.separable else len(step.transitions)
        self.steps += [step._replace(transitions=part) for part in chunks(step.transitions, size)]


@contextmanager
def recording(catalogue: Catalogue, query: str | None = None) -> Iterator[Recording]:
    with catalogue.writing() as db:
        change = Recording(db)
        yield change
        if not change.steps:
            return
        assert change.summary, "every change says what it did"
        entry: Values = {"summary": change.summary, "made": now(), "query": query, "undone": False}
        number: int = db.scalars(
            insert(changes).returning(changes.c.id), entry | {"author": AUTHOR.get()}
        ).one()
        steps = [_stored(step) | {"change": number, "number": at} for at, step in enumerate(change.steps)]
        db.execute(insert(change_steps), steps)
        db.execute(delete(changes).where(changes.c.id <= number - KEPT_CHANGES))
        change.entry = Change(number, change.summary, entry["made"], query, undone=False)


def pictures(count: int) -> str:
    """For a summary."""
    return "1 picture" if count == 1 else f"{count:,} pictures"


def _first(db: Connection, statement: Select[Any]) -> Change | None:
    row = db.execute(statement.limit(1)).first()
    return Change(**row._asdict()) if row else None


def entry(db: Connection, change: int) -> Change | None:
    return _first(db, _ENTRIES.where(changes.c.id == change)) if 0 < change < 2**31 else None


def own_latest(db: Connection, query: str | None) -> Change | None:
    """The author's latest change that stands, in a query or outside all."""
    own = (changes.c.author == AUTHOR.get()) & (changes.c.query == query)
    return _first(db, _ENTRIES.where(own, ~changes.c.undone))


def latest(db: Connection, limit: int, offset: int, *, in_queries: bool) -> tuple[int, list[Change]]:
    """How many entries there are, and some of them."""
    where = [] if in_queries else [changes.c.query.is_(None)]
    total = db.scalars(select(func.count()).select_from(changes).where(*where)).one()
    return total, [
        Change(**row._asdict()) for row in db.execute(_ENTRIES.where(*where).limit(limit).offset(offset))
    ]


def steps_of(db: Connection, change: int) -> list[Step]:
    steps = []
    for stored in db.execute(select(change_steps).filter_by(change=change).order_by(change_steps.c.number)):
        table = metadata.tables.get(stored.table_name)
        if table is None or stored.column_names != table.c.keys():
            raise ConflictError("it was made with an earlier version of PicSOM")
        read = _reader(table)
        steps.append(Step(table, [(read(old), read(new)) for old, new in stored.rows], stored.separable))
    return steps


def _stored(step: Step) -> Values:
    names = step.table.c.keys()
    rows = [[row and [_as_json(row[name]) for name in names] for row in pair] for pair in step.transitions]
    return {"table_name": step.table.name, "column_names": names, "separable": step.separable, "rows": rows}


def _as_json(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    return b64encode(value).decode() if isinstance(value, bytes) else value


def _reader(table: Table) -> Callable[[Sequence[Any] | None], Values | None]:
    kinds: dict[type, Callable[[str], Any]] = {DateTime: datetime.fromisoformat, LargeBinary: b64decode}
    parsers = {column.name: kinds[type(column.type)] for column in table.c if type(column.type) in kinds}
    names = table.c.keys()

    def read(values: Sequence[Any] | None) -> Values | None:
        if values is None:
            return None
        row = dict(zip(names, values, strict=True))
        return row | {name: parse(row[name]) for name, parse in parsers.items() if row[name] is not None}

    return read
