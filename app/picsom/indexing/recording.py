"""Write what the workers found into the catalogue: which image each file is, and its keywords."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from picsom.errors import InputError
from picsom.files.keywords import clean_keyword
from picsom.files.scanning import to_text
from picsom.indexing.reading import Failure, Reading, Task
from picsom.storage import contents, file_keywords, folders, keywords
from picsom.storage.image_rows import Packed


class Arrival(NamedTuple):
    number: int
    id: str
    packed: Packed


def _image_for(db: Connection, task: Task, reading: Reading, previous: Row[Any] | None) -> Row[Any]:
    """For bytes that were not seen before."""
    assert reading.pixel_hash, "unknown bytes are always decoded"
    if previous and previous.pixel_hash == reading.pixel_hash:
        image = previous
    else:
        lineage = previous.lineage if previous else reading.content_hash
        image = contents.add_image(db, reading.content_hash, lineage, reading.pixel_hash, reading.size)
    contents.add(db, reading.content_hash, task.stamp[0], image.number)
    return image


def _folder_names(path: str) -> list[tuple[str]]:
    names = []
    for name in PurePosixPath(path).parts[:-1]:
        with suppress(InputError):  # a name that cannot be a keyword should not stop its images
            names.append((clean_keyword(name),))
    return names


def record(
    db: Connection, folder: Row[Any], outcomes: Sequence[tuple[Task, Reading | Failure]]
) -> list[Arrival]:
    """Returns the images that were described, for the array store."""
    before = folders.images_at(db, folder.id, (to_text(task.path) for task, _ in outcomes))
    known = contents.images_of(
        db, (found.content_hash for _, found in outcomes if isinstance(found, Reading))
    )
    touched = [image.number for image in before.values()]
    arrivals: dict[int, Arrival] = {}
    files: list[folders.File] = []
    reads: list[file_keywords.Read] = []
    from_folders: list[tuple[int, Sequence[str]]] = []
    for task, found in outcomes:
        path = to_text(task.path)
        previous = before.get(path)
        if isinstance(found, Failure):
            # The path stays tied to its image: an editor may be halfway through saving it.
            files.append(folders.File(path, task.stamp, previous.number if previous else None, found.reason))
            continue
        image = known.get(found.content_hash) or _image_for(db, task, found, previous)
        known[found.content_hash] = image
        if previous and previous.number != image.number and previous.lineage == image.lineage:
            keywords.inherit(db, previous.number, image.number)
        if found.pixel_hash not in (None, image.pixel_hash):
            contents.amend(db, image.number, pixel_hash=found.pixel_hash)
        if found.metadata.taken not in (None, image.taken):
            contents.amend(db, image.number, taken=found.metadata.taken)
        files.append(folders.File(path, task.stamp, image.number, " ".join(found.metadata.notes) or None))
        touched.append(image.number)
        same_image = previous is not None and previous.number == image.number
        reads.append(file_keywords.Read(path, image.number, found.metadata, same_image))
        if folder.names_are_keywords:
            from_folders += [(image.number, name) for name in _folder_names(path)]
        if found.packed:
            arrivals[image.number] = Arrival(image.number, image.id, found.packed)
    folders.record(db, folder.id, files)
    file_keywords.follow(db, folder.id, reads)
    keywords.take_in(db, from_folders, "folder")
    folders.settle(db, touched)
    return list(arrivals.values())
