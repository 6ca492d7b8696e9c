"""Write what the workers found into the catalogue: each file's image, details and keywords."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from picsom.errors import InputError
from picsom.files.formats import is_raw_name
from picsom.files.keywords import clean_keyword
from picsom.files.metadata import Metadata
from picsom.files.scanning import to_text
from picsom.indexing import identity, pairs
from picsom.indexing.reading import Failure, Reading, Task
from picsom.storage import contents, file_keywords, folders, images, imported_keywords
from picsom.storage.image_rows import Packed

DETAILS = ("caption", "creator", "rights", "camera", "position")
Outcomes = Sequence[tuple[Task, Reading | Failure]]


class Arrival(NamedTuple):
    image: Row[Any]
    packed: Packed


def record(db: Connection, folder: Row[Any], outcomes: Outcomes) -> list[Arrival]:
    """Returns the images that were described, for the array store."""
    step = _Step(db, folder, outcomes)
    for task, found in outcomes:
        if isinstance(found, Failure):
            step.add_failure(task, found)
        else:
            step.add(task, found)
    return step.finish()


class _Step:
    def __init__(self, db: Connection, folder: Row[Any], outcomes: Outcomes) -> None:
        self._db, self._folder = db, folder
        paths = [to_text(task.path) for task, _ in outcomes]
        self._before = folders.images_at(db, folder.id, paths)
        self._former = folders.former_images_at(db, folder.id, paths)
        self._files: list[folders.File] = []
        self._reads: list[file_keywords.Read] = []
        self._held: set[int] = set()
        self._dated: list[str] = []
        self._sketches: dict[int, bytes] = {}
        self._packed: dict[int, Packed] = {}

    def add_failure(self, task: Task, failure: Failure) -> None:
        """The path stays tied to its image: an editor may be halfway through saving it."""
        path = to_text(task.path)
        before = self._before.get(path)
        self._files.append(folders.File(path, task.stamp, before.number if before else None, failure.reason))

    def add(self, task: Task, reading: Reading) -> None:
        db, path, metadata = self._db, to_text(task.path), reading.metadata
        last = self._before.get(path) or self._former.get(path)
        own, is_new = identity.image_of(db, task, reading, last.number if last else None, self._held)
        number = own.merged_into or own.number
        if metadata.taken not in (None, own.taken):
            contents.amend(db, own.number, taken=metadata.taken)
        if last and last.number != number:
            folders.note_former(db, self._folder.id, [(path, last.number, last.sidecars)], offered=is_new)
        former = last if last and last.number != number else self._former.get(path)
        if former and former.number != number and former.sidecars == task.stamp[2]:
            metadata = _without_sidecars(metadata)
        self._held.add(own.number)
        self._files.append(
            folders.File(path, task.stamp, number, " ".join(metadata.notes) or None, _details(metadata))
        )
        earlier = None if is_new or task.edit_of else self._earlier_place(path, number)
        self._reads.append(file_keywords.Read(path, number, metadata, earlier))
        if metadata.taken:
            self._dated.append(path)
        if reading.sketch:
            self._sketches[own.number] = reading.sketch
        if reading.packed and not (own.merged_into and self._has_jpeg(number)):
            self._packed[number] = reading.packed

    def _earlier_place(self, path: str, image: int) -> tuple[int, str] | None:
        """The folder and path of the file that this one continues: its own, or where it has moved from."""
        if path in self._before and self._before[path].number == image:
            return self._folder.id, path
        files = images.locations(self._db, [image])[image]
        left = (file for file in files if not images.holds_its_image(self._db, file))
        return next(
            ((file.folder, file.path) for file in left if is_raw_name(file.path) == is_raw_name(path)), None
        )

    def _has_jpeg(self, image: int) -> bool:
        return not all(is_raw_name(file.path) for file in images.locations(self._db, [image])[image])

    def finish(self) -> list[Arrival]:
        db, folder = self._db, self._folder
        contents.put_sketches(db, self._sketches)
        folders.record(db, folder.id, self._files)
        file_keywords.follow(db, folder.id, self._reads)
        if folder.names_are_keywords:
            named = [(read.image, name) for read in self._reads for name in _folder_names(read.path)]
            imported_keywords.take_in(db, named, "folder")
        merged = pairs.join(db, folder.id, self._dated)
        before = (image.number for image in self._before.values())
        folders.settle(db, [*before, *(read.image for read in self._reads), *merged, *merged.values()])
        described = images.records(db, self._packed.keys() - merged.keys())
        return [
            Arrival(described[number], row) for number, row in self._packed.items() if number in described
        ]


def _without_sidecars(metadata: Metadata) -> Metadata:
    """Those that another image has left behind at a path say nothing of this one, until they are changed."""
    return replace(
        metadata, lists={source: listed for source, listed in metadata.lists.items() if not source}
    )


def _details(metadata: Metadata) -> dict[str, Any]:
    return {name: value for name in DETAILS if (value := getattr(metadata, name))}


def _folder_names(path: str) -> list[tuple[str]]:
    names = []
    for name in PurePosixPath(path).parts[:-1]:
        with suppress(InputError):  # a name that cannot be a keyword should not stop its images
            names.append((clean_keyword(name),))
    return names
