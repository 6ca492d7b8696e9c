"""Queries in the catalogue, with their rounds, marks and uploaded examples."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from picsom.errors import NotFoundError
from picsom.storage.catalogue import upsert
from picsom.storage.tables import marks, queries, rounds, uploads

UNUSED_UPLOADS_LAST = timedelta(days=1)


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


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
    db.execute(insert(queries), {"id": query, "name": name, "options": options, "updated": _now()})


def amend(db: Connection, query: str, **values: Any) -> None:
    db.execute(update(queries).where(queries.c.id == query).values(updated=_now(), **values))


def remove(db: Connection, query: str) -> None:
    own = db.scalars(select(marks.c.upload).where(marks.c.query == query, marks.c.upload.is_not(None))).all()
    db.execute(delete(queries).where(queries.c.id == query))
    _drop_unused_uploads(db, uploads.c.id.in_(own))


def round_count(db: Connection, query: str) -> int:
    return db.execute(select(func.count()).where(rounds.c.query == query)).scalar_one()


def shown(db: Connection, query: str) -> list[list[int]]:
    """The numbers of each round's images."""
    return list(db.scalars(select(rounds.c.shown).where(rounds.c.query == query).order_by(rounds.c.number)))


def answer(db: Connection, query: str, number: int) -> Any:
    return db.scalar(select(rounds.c.answer).where(rounds.c.query == query, rounds.c.number == number))


def add_round(
    db: Connection, query: str, number: int, numbers: Sequence[int], answer: Mapping[str, Any]
) -> None:
    db.execute(insert(rounds), {"query": query, "number": number, "shown": numbers, "answer": answer})
    amend(db, query)


def remove_round(db: Connection, query: str, number: int) -> None:
    db.execute(delete(marks).where(marks.c.query == query, marks.c.round >= number))
    db.execute(delete(rounds).where(rounds.c.query == query, rounds.c.number >= number))
    amend(db, query)


def mark_log(db: Connection, query: str) -> Sequence[Sequence[Any]]:
    """The ``round``, ``image``, ``upload``, ``relevant``, ``box`` and ``mask`` of each, oldest first."""
    statement = select(*marks.c["round", "image", "upload", "relevant", "box", "mask"])
    return db.execute(statement.where(marks.c.query == query).order_by(marks.c.id)).all()


def add_marks(db: Connection, query: str, entries: Sequence[Mapping[str, Any]]) -> None:
    if entries:
        db.execute(insert(marks), [{"query": query, **entry} for entry in entries])


def upload(db: Connection, upload_id: str) -> bytes:
    picture = (
        db.scalar(select(uploads.c.picture).where(uploads.c.id == upload_id)) if upload_id.isalnum() else None
    )
    if picture is None:
        raise NotFoundError(f"There is no upload {upload_id!r}.")
    return picture


def add_upload(db: Connection, upload_id: str, picture: bytes) -> None:
    _drop_unused_uploads(db, uploads.c.created < _now() - UNUSED_UPLOADS_LAST)
    statement = upsert(db, uploads).values(id=upload_id, picture=picture, created=_now())
    db.execute(statement.on_conflict_do_update(index_elements=["id"], set_={"created": _now()}))


def _drop_unused_uploads(db: Connection, which: Any) -> None:
    used = select(marks.c.upload).where(marks.c.upload.is_not(None))
    db.execute(delete(uploads).where(which, uploads.c.id.not_in(used)))
