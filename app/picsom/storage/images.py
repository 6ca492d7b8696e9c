"""Read images from the catalogue."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, Literal

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, func, select

from picsom.arrays import Ints
from picsom.errors import NotFoundError
from picsom.storage import keywords
from picsom.storage.catalogue import chunks
from picsom.storage.tables import files, folders, images

Order = Literal["path", "newest"]

PRESENT = images.c.first_path.is_not(None)


@dataclass(frozen=True)
class Filter:
    """Narrows a view. An image must meet every condition."""

    folder: int | None = None
    """The id of one of the library's folders."""
    under: str | None = None
    """A subfolder, as a relative path."""
    keywords: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    taken_from: date | None = None
    taken_to: date | None = None
    """The last day, itself included."""

    @property
    def only_excludes(self) -> bool:
        """Then most of the library may pass, and it is cheaper to deal with what does not."""
        return self == Filter(without=self.without)


def is_under(subfolder: str) -> ColumnElement[bool]:
    # "0" is the character after "/". LIKE would use no index, and ignore case in SQLite.
    name = subfolder.strip("/")
    return (files.c.path >= f"{name}/") & (files.c.path < f"{name}0")


def _conditions(db: Connection, narrow: Filter) -> list[ColumnElement[bool]]:
    conditions: list[ColumnElement[bool]] = [PRESENT]
    if narrow.under or narrow.folder is not None:
        # Naming every folder lets the database use the index of paths.
        among = select(folders.c.id) if narrow.folder is None else [narrow.folder]
        places = [files.c.folder.in_(among), *([is_under(narrow.under)] if narrow.under else [])]
        conditions.append(images.c.number.in_(select(files.c.image).where(*places)))
    conditions += [images.c.number.in_(keywords.members_of(db, name)) for name in narrow.keywords]
    conditions += [images.c.number.not_in(keywords.members_of(db, name)) for name in narrow.without]
    if narrow.taken_from:
        conditions.append(images.c.taken >= datetime.combine(narrow.taken_from, time.min))
    if narrow.taken_to:
        conditions.append(images.c.taken <= datetime.combine(narrow.taken_to, time.max))
    return conditions


def count(db: Connection) -> int:
    """Of the present images."""
    return db.execute(select(func.count()).where(PRESENT)).scalar_one()


def with_any_of(db: Connection, names: Iterable[str]) -> set[int]:
    """The images, present or not, that have any of these keywords."""
    return set().union(*(db.scalars(keywords.members_of(db, name)).all() for name in names))


def matching(
    db: Connection, narrow: Filter, order: Order | None = None, limit: int | None = None, offset: int = 0
) -> list[int]:
    """The numbers of the present images that pass the filter."""
    statement = select(images.c.number).where(*_conditions(db, narrow))
    if order == "path":
        statement = statement.order_by(images.c.first_path, images.c.number)
    elif order == "newest":
        statement = statement.order_by(
            images.c.taken.desc().nulls_last(), images.c.first_path.desc(), images.c.number.desc()
        )
    return list(db.scalars(statement.limit(limit).offset(offset)))


def absent(db: Connection) -> list[int]:
    return list(db.scalars(select(images.c.number).where(images.c.first_path.is_(None))))


def numbers_of(db: Connection, ids: Collection[str]) -> list[int]:
    """In the order of ``ids``."""
    known: dict[str, int] = {}
    for chunk in chunks(image for image in ids if image.isascii() and image.isalnum()):
        known.update(db.execute(select(images.c.id, images.c.number).where(images.c.id.in_(chunk))).all())
    try:
        return [known[image] for image in ids]
    except KeyError as error:
        raise NotFoundError(f"There is no image {error} in the library.") from None


def records(db: Connection, numbers: Iterable[int]) -> dict[int, Row[Any]]:
    return {
        row.number: row
        for chunk in chunks(numbers)
        for row in db.execute(select(images).where(images.c.number.in_(chunk)))
    }


def locations(db: Connection, numbers: Iterable[int]) -> dict[int, list[Row[Any]]]:
    """Each image's files, with their folder's ``root`` and ``online``; those online first."""
    found = defaultdict(list)
    statement = select(files, folders.c.root, folders.c.online).join_from(files, folders)
    statement = statement.order_by(folders.c.online.desc(), files.c.path, files.c.folder)
    for chunk in chunks(numbers):
        for row in db.execute(statement.where(files.c.image.in_(chunk))):
            found[row.image].append(row)
    return found


def other_than(db: Connection, numbers: Ints) -> list[int]:
    """The present images that are not among these distinct numbers."""
    if db.scalar(select(func.count()).select_from(images)) == len(numbers):
        return []
    return np.setdiff1d(matching(db, Filter()), numbers, assume_unique=True).tolist()
