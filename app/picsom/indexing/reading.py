"""What a worker does with a batch of files."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from picsom.errors import InputError
from picsom.files.decoding import decode
from picsom.files.metadata import Metadata, read_metadata
from picsom.files.scanning import is_unchanged
from picsom.indexing import likeness
from picsom.indexing.describing import packed
from picsom.indexing.profiles import Profile
from picsom.models import Runtime
from picsom.processes import deadline
from picsom.storage import image_rows
from picsom.storage.folders import Stamp

HASH_DIGITS = 32


@dataclass(frozen=True)
class Job:
    profile: Profile
    runtime: Runtime
    decode_seconds: float | None
    """A worker that takes longer over one file ends itself. None where there is no separate worker."""


@dataclass(frozen=True, slots=True)
class Task:
    folder: int
    root: Path
    path: str
    stamp: Stamp
    edit_of: int | None = None
    """The image that had this path, if the file is visibly the same."""


@dataclass
class Reading:
    content_hash: str
    metadata: Metadata
    size: tuple[int, int] = (0, 0)
    pixel_hash: str = ""
    """Empty, like the sketch, if the file was not decoded."""
    sketch: bytes = b""
    close_up: bytes = b""
    packed: image_rows.Packed | None = None


@dataclass(frozen=True)
class Failure:
    reason: str


def _read(task: Task, job: Job, *, pixels: bool) -> tuple[Reading | Failure, Image.Image | None]:
    path = task.root / task.path
    try:
        with deadline(job.decode_seconds), path.open("rb") as file:
            content_hash = hashlib.file_digest(file, "sha256").hexdigest()[:HASH_DIGITS]
            decoded = decode(path, job.profile.decoded_side) if pixels else None
            metadata = read_metadata(path)
            settled = is_unchanged(path, *task.stamp[:2])
    except InputError as error:
        return Failure(str(error)), None
    except OSError as error:
        return Failure(f"The file cannot be read: {error.strerror}."), None
    if not settled:
        return Failure("The file was being written. It will be read again."), None
    if decoded is None:
        return Reading(content_hash, metadata), None
    size = decoded.width, decoded.height
    pixel_hash = hashlib.sha256(repr(size).encode() + decoded.image.tobytes()).hexdigest()[:HASH_DIGITS]
    return Reading(content_hash, metadata, size, pixel_hash, likeness.sketch(decoded.image)), decoded.image


def identify(tasks: Sequence[Task], job: Job) -> list[Reading | Failure]:
    """Hash and read metadata only: enough for a file that was moved, copied or touched."""
    return [_read(task, job, pixels=False)[0] for task in tasks]


def inspect(tasks: Sequence[Task], job: Job) -> list[Reading | Failure]:
    """Decode as well: enough for a file that was retagged, and to tell an edit from another image."""
    return [
        replace(found, close_up=likeness.sketch(image, likeness.CLOSE_UP_SIDE))
        if isinstance(found, Reading) and image
        else found
        for found, image in (_read(task, job, pixels=True) for task in tasks)
    ]


def read(tasks: Sequence[Task], job: Job) -> list[Reading | Failure]:
    """Describe as well."""
    outcomes = [_read(task, job, pixels=True) for task in tasks]
    images = [image for _, image in outcomes if image]
    rows = iter(packed(images, job.profile, job.runtime) if images else [])
    return [_with_row(found, next(rows)) if isinstance(found, Reading) else found for found, _ in outcomes]


def _with_row(reading: Reading, row: image_rows.Packed | str) -> Reading | Failure:
    return Failure(row) if isinstance(row, str) else replace(reading, packed=row)
