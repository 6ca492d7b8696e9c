"""Follow the keywords that files list, as editors add them and take them off."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from picsom.files.metadata import Metadata
from picsom.storage import keywords
from picsom.storage.catalogue import chunks
from picsom.storage.tables import file_keywords, files

Lists = Mapping[str, Sequence[Sequence[str]]]


class Read(NamedTuple):
    path: str
    image: int
    metadata: Metadata
    same_image: bool
    """The path held this image before. An edit of the pixels takes no keyword away."""


def follow(db: Connection, folder: int, reads: Sequence[Read]) -> None:
    """A keyword goes only when a list that had it is still there without it, and no other list has it.

    So a deleted or damaged sidecar, a file moved without its sidecar and stripped metadata lose nothing.
    """
    before = _pop(db, folder, (read.path for read in reads))
    rows = []
    dropped: dict[int, set[str]] = {}
    for path, image, metadata, same_image in reads:
        old, new = before.get(path, {}), metadata.lists
        if same_image and not metadata.notes and (names := _taken_off(old, new)):
            dropped.setdefault(image, set()).update(names)
        kept = {**new, **old} if metadata.notes else new
        if lists := {source: listed for source, listed in kept.items() if listed}:
            rows.append({"folder": folder, "path": path, "lists": lists})
    if rows:
        db.execute(insert(file_keywords), rows)

    found = [(read.image, hierarchy) for read in reads for hierarchy in read.metadata.keywords]
    keywords.withdraw(db, dropped, "file")
    keywords.take_in(db, [*found, *_listed_for(db, dropped)], "file")


def _pop(db: Connection, folder: int, paths: Iterable[str]) -> dict[str, Lists]:
    statement = delete(file_keywords).where(file_keywords.c.folder == folder).returning(file_keywords)
    return {
        row.path: row.lists
        for chunk in chunks(paths)
        for row in db.execute(statement.where(file_keywords.c.path.in_(chunk)))
    }


def _taken_off(old: Lists, new: Lists) -> set[str]:
    return {
        name
        for source in old.keys() & new.keys()
        for hierarchy in set(map(tuple, old[source])) - set(map(tuple, new[source]))
        for name in hierarchy
    }


def _listed_for(db: Connection, numbers: Iterable[int]) -> list[tuple[int, Sequence[str]]]:
    """What all the files of these images list, copies included."""
    statement = select(files.c.image, file_keywords.c.lists).join_from(files, file_keywords)
    return [
        (row.image, hierarchy)
        for chunk in chunks(numbers)
        for row in db.execute(statement.where(files.c.image.in_(chunk)))
        for listed in row.lists.values()
        for hierarchy in listed
    ]
