"""Queries in the catalogue, with their rounds, marks and uploaded examples."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from picsom.errors import NotFoundError
from picsom.storage.catalogue import now, upsert
from picsom.storage.tables import marks, queries, rounds, uploads
from picsom.storage.writer import Writer

UNUSED_UPLOADS_LAST = timedelta(days=1)

_UNUSED = uploads.c.id.not_in(select(marks.c.upload).where(marks.c.upload.is_not(None)))


def find(db: Connection, query: str) -> Row[Any]:
    found = db.execute(select(queries).where(queries.c.id == query)).first() if query.isalnum() else None
    if found is None:
        raise NotFoundError(f"There is no query {query!r}. It may have been deleted.")
    return found


def count(db: Connection) -> int:
    return db.execute(select(func.count()).select_from(queries)).scalar_one()


def latest(db: Connection, limit: int, offset: int) -> list[str]:
    statement = select(queries.c.id).order_by(queries.c.updated.desc(), queries.c.id)
    return list(db.scalars(statement.limit(limit).offset(offset)))


def add(db: Connection, query: str, name: str, options: Mapping[str, Any]) -> None:
    db.execute(insert(queries), {"id": query, "name": name, "options": options, "updated": now()})


def amend(writer: Writer, query: str, *, separable: bool = False, **values: Any) -> None:
    writer.update(queries, queries.c.id == query, separable=separable, **values)
    _note_use(writer.db, query)


def _note_use(db: Connection, query: str) -> None:
    """Outside the history, or each use would stand in the way of undoing the one before."""
    db.execute(update(queries).where(queries.c.id == query).values(updated=now()))


def remove(writer: Writer, query: str) -> None:
    own = writer.db.scalars(select(marks.c.upload).where(marks.c.query == query).distinct()).all()
    writer.delete(queries, queries.c.id == query)
    writer.delete(uploads, uploads.c.id.in_(own), _UNUSED, separable=True)


def round_count(db: Connection, query: str) -> int:
    return db.execute(select(func.count()).where(rounds.c.query == query)).scalar_one()


def shown(db: Connection, query: str) -> list[list[int]]:
    """The numbers of each round's images."""
    return list(db.scalars(select(rounds.c.shown).where(rounds.c.query == query).order_by(rounds.c.number)))


def current(db: Connection, query: str) -> tuple[int, list[int]]:
    """The latest round's number, and those of its images."""
    statement = select(rounds.c.number, rounds.c.shown).where(rounds.c.query == query)
    latest = db.execute(statement.order_by(rounds.c.number.desc()).limit(1)).one()
    return latest.number, latest.shown


def answer(db: Connection, query: str, number: int) -> Any:
    return db.scalar(select(rounds.c.answer).where(rounds.c.query == query, rounds.c.number == number))


def add_round(
    writer: Writer, query: str, number: int, numbers: Sequence[int], answer: Mapping[str, Any]
) -> None:
    row = {"query": query, "number": number, "shown": numbers, "answer": answer}
    writer.add(rounds, [row | {"follows": number - 1 or None}])
    _note_use(writer.db, query)


def set_shown(writer: Writer, query: str, number: int, numbers: Sequence[int]) -> None:
    writer.update(rounds, rounds.c.query == query, rounds.c.number == number, shown=numbers)


def remove_round(writer: Writer, query: str, number: int) -> None:
    """With the marks that its images got while it was on show."""
    writer.delete(rounds, rounds.c.query == query, rounds.c.number == number)
    _note_use(writer.db, query)


def mark_log(db: Connection, query: str) -> Sequence[Sequence[Any]]:
    """The oldest first."""
    statement = select(*marks.c["round", "image", "upload", "relevant", "box", "mask", "probability"])
    return db.execute(statement.where(marks.c.query == query).order_by(marks.c.id)).all()


def add_marks(writer: Writer, query: str, entries: Sequence[Mapping[str, Any]]) -> None:
    number, numbers = current(writer.db, query)
    on_show = {(number, image) for image in numbers}
    new = [
        {**entry, "query": query, "answers": number if (entry["round"], entry["image"]) in on_show else None}
        for entry in entries
    ]
    writer.add(marks, new)


def upload(db: Connection, upload_id: str) -> bytes:
    picture = (
        db.scalar(select(uploads.c.picture).where(uploads.c.id == upload_id)) if upload_id.isalnum() else None
    )
    if picture is None:
        raise NotFoundError(f"There is no upload {upload_id!r}.")
    return picture


def add_upload(db: Connection, upload_id: str, picture: bytes) -> None:
    db.execute(delete(uploads).where(uploads.c.created < now() - UNUSED_UPLOADS_LAST, _UNUSED))
    statement = upsert(db, uploads).values(id=upload_id, picture=picture, created=now())
    db.execute(statement.on_conflict_do_update(index_elements=["id"], set_={"created": now()}))
