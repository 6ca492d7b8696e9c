"""Follow the keywords that files list, as editors add them and take them off."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from picsom.files.metadata import Metadata
from picsom.storage import imported_keywords, rows
from picsom.storage.catalogue import chunks
from picsom.storage.imported_keywords import digest
from picsom.storage.tables import file_keywords, files

Lists = Mapping[str, Sequence[Sequence[str]]]


class Read(NamedTuple):
    path: str
    image: int
    metadata: Metadata
    earlier: tuple[int, str] | None
    """The folder and path of the file that this one continues: its own, or where it has moved from."""


def follow(db: Connection, folder: int, reads: Sequence[Read]) -> None:
    """A keyword goes only when a list that had it is still there without it, and no other list has it.

    So a deleted or damaged sidecar, a file moved without its sidecar and stripped metadata lose nothing.
    """
    places = [read.earlier for read in reads]
    before = rows.with_keys(db, file_keywords, filter(None, places))
    for chunk in chunks(read.path for read in reads):
        db.execute(
            delete(file_keywords).where(file_keywords.c.folder == folder, file_keywords.c.path.in_(chunk))
        )
    stored = []
    dropped: dict[int, set[str]] = defaultdict(set)
    for path, image, metadata, earlier in reads:
        old = _renamed(before[earlier]["lists"], earlier[1], path) if earlier and earlier in before else {}
        new = metadata.lists
        if not metadata.notes and (names := _taken_off(old, new)):
            dropped[image] |= names
        kept = {**new, **old} if metadata.notes else new
        if lists := {source: listed for source, listed in kept.items() if listed}:
            stored.append({"folder": folder, "path": path, "lists": lists})
    if stored:
        db.execute(insert(file_keywords), stored)

    found = [(read.image, hierarchy) for read in reads for hierarchy in read.metadata.keywords]
    imported_keywords.take_in(db, found, "file")
    if dropped:
        moved_from = {place for place in places if place} - {(folder, read.path) for read in reads}
        for image, of_file in _lists_of(db, dropped, moved_from):
            dropped[image] -= _digests(of_file.values())
        imported_keywords.withdraw(db, dropped)


def _renamed(lists: Lists, old_path: str, new_path: str) -> Lists:
    """A sidecar's list goes by the sidecar's name, which follows its file's."""
    old, new = PurePosixPath(old_path), PurePosixPath(new_path)
    stems = {old.stem.lower(): new.stem, old.name.lower(): new.name}
    renamed = {}
    for source, listed in lists.items():
        stem, dot, extension = source.rpartition(".")
        renamed[stems.get(stem.lower(), stem) + dot + extension if old.name != new.name else source] = listed
    return renamed


def _digests(lists: Iterable[Sequence[Sequence[str]]]) -> set[str]:
    return set(map(digest, chain.from_iterable(lists)))


def _taken_off(old: Lists, new: Lists) -> set[str]:
    return _digests(old[source] for source in old.keys() & new.keys()) - _digests(new.values())


def _lists_of(
    db: Connection, numbers: Iterable[int], ignored: set[tuple[int, str]]
) -> list[tuple[int, Lists]]:
    """Of all the files of these images, copies included."""
    statement = select(files.c.image, file_keywords).join_from(files, file_keywords)
    return [
        (row.image, row.lists)
        for chunk in chunks(numbers)
        for row in db.execute(statement.where(files.c.image.in_(chunk)))
        if (row.folder, row.path) not in ignored
    ]
