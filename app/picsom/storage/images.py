"""Read images from the catalogue."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, Literal

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, Select, Text, cast, func, select

from picsom.arrays import Bools, Ints
from picsom.errors import NotFoundError
from picsom.files.formats import is_raw_name
from picsom.files.scanning import from_text, is_unchanged
from picsom.storage import contents, search_terms
from picsom.storage.catalogue import chunks
from picsom.storage.tables import files, folders, images

Order = Literal["path", "newest"]

PRESENT = images.c.first_path.is_not(None)
_ORDERS: dict[Order, list[ColumnElement[Any]]] = {
    "path": [images.c.first_path, images.c.number],
    "newest": [images.c.taken.desc().nulls_last(), images.c.first_path.desc(), images.c.number.desc()],
}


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
    untagged: bool = False
    """Has no keyword at all."""
    unchecked: bool = False
    """Has a keyword that was accepted in bulk from the model, and that no person has confirmed."""
    text: str | None = None
    """Each of its words begins a word, or a part of one, in a file name or a caption."""

    @property
    def reads_keywords(self) -> bool:
        return bool(self.keywords or self.without or self.untagged or self.unchecked)


def is_under(subfolder: str) -> ColumnElement[bool]:
    # "0" is the character after "/". LIKE would use no index, and ignore case in SQLite.
    name = subfolder.strip("/")
    return (files.c.path >= f"{name}/") & (files.c.path < f"{name}0")


def meeting(narrow: Filter) -> Iterator[Select[Any]]:
    """The numbers of the images that meet each of its conditions that is not on keywords."""
    if narrow.under or narrow.folder is not None:
        # Naming every folder lets the database use the index of paths.
        among = select(folders.c.id) if narrow.folder is None else [narrow.folder]
        places = [files.c.folder.in_(among), *([is_under(narrow.under)] if narrow.under else [])]
        yield select(files.c.image).where(*places)
    if narrow.taken_from or narrow.taken_to:
        first = datetime.combine(narrow.taken_from or date.min, time.min)
        last = datetime.combine(narrow.taken_to or date.max, time.max)
        yield select(images.c.number).where(images.c.taken.between(first, last))
    if narrow.text and narrow.text.strip():
        yield from search_terms.having(narrow.text)


def count(db: Connection) -> int:
    """Of the present images."""
    return db.execute(select(func.count()).where(PRESENT)).scalar_one()


def presence(db: Connection) -> Bools:
    """By image number, with a spare place at the end."""
    last, total = (
        db.scalar(select(each).select_from(images)) for each in (func.max(images.c.number), func.count())
    )
    present = np.zeros((last or 0) + 2, bool)
    if last == total:  # no gaps, which a failed transaction leaves in PostgreSQL: fetch the shorter list
        present[1:-1] = True
        np.put(present, absent(db), False, mode="clip")
    else:
        np.put(present, in_order(db, "path"), True, mode="clip")
    present[-1] = False
    return present


def as_array(db: Connection, statement: Select[Any]) -> Ints:
    """A column of integers, in its order. As one text it arrives ten times as fast as row by row."""
    column = statement.subquery().c[0]
    return np.fromstring(
        db.scalar(select(func.aggregate_strings(cast(column, Text), ","))) or "", np.int32, sep=","
    )


def in_order(
    db: Connection, order: Order, among: Ints | None = None, limit: int | None = None, offset: int = 0
) -> Ints:
    """The numbers of the present images."""
    statement = select(images.c.number).order_by(*_ORDERS[order]).limit(limit).offset(offset)
    return as_array(db, statement.where(PRESENT if among is None else images.c.number.in_(among.tolist())))


def ids_of(db: Connection, numbers: Sequence[int]) -> list[str]:
    known: dict[int, str] = {}
    for chunk in chunks(numbers):
        known.update(db.execute(select(images.c.number, images.c.id).where(images.c.number.in_(chunk))).all())
    return [known[number] for number in numbers]


def absent(db: Connection) -> Ints:
    return as_array(db, select(images.c.number).where(~PRESENT))


def edited(db: Connection) -> Sequence[Row[Any]]:
    return db.execute(select(images).where(images.c.edited)).all()


def version(image: Row[Any]) -> str:
    """A hash that changes with the image's pixels."""
    return image.pixel_hash if image.edited else image.id


def numbers_of(db: Connection, ids: Collection[str]) -> list[int]:
    """In the order of ``ids``. The id that a RAW file had before it was paired stands for the pair."""
    statement = select(images.c.id, func.coalesce(images.c.merged_into, images.c.number))
    known: dict[str, int] = {}
    for chunk in chunks(image for image in ids if image.isascii() and image.isalnum()):
        known.update(db.execute(statement.where(images.c.id.in_(chunk))).all())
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
    """Each image's files, with their folder's ``root`` and ``online``: those online first, and RAW last."""
    statement = select(files, folders.c.root, folders.c.online).join_from(files, folders)
    rows = [row for chunk in chunks(numbers) for row in db.execute(statement.where(files.c.image.in_(chunk)))]
    found = defaultdict(list)
    for row in sorted(rows, key=lambda row: (not row.online, is_raw_name(row.path), row.path, row.folder)):
        found[row.image].append(row)
    return found


def full_path(file: Row[Any]) -> Path:
    return Path(from_text(file.root), from_text(file.path))


def holds_its_image(db: Connection, file: Row[Any]) -> bool:
    """Whether one of the ``locations`` holds its image now, as far as its size and time of change tell."""
    # A path stays tied to its image when it is written over with something that cannot be decoded.
    if file.problem and not contents.has_size(db, file.image, file.size):
        return False
    try:
        return is_unchanged(full_path(file), file.size, file.mtime_ns)
    except OSError:
        return False


def original(db: Connection, number: int) -> Path | None:
    """A file that holds the image now."""
    holders = (file for file in locations(db, [number])[number] if holds_its_image(db, file))
    return next(map(full_path, holders), None)
