"""What a worker does with a batch of files."""

import faulthandler
import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from picsom.errors import InputError
from picsom.files.decoding import DecodedImage, decode
from picsom.files.metadata import Metadata, read_metadata
from picsom.files.scanning import is_unchanged
from picsom.indexing.describing import packed
from picsom.indexing.profiles import Profile
from picsom.models import Runtime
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
    root: Path
    path: str
    stamp: Stamp
    described_pixels: str | None = None
    """The pixel hash of the image that was at this path, if that one need not be described again."""


@dataclass
class Reading:
    content_hash: str
    metadata: Metadata
    size: tuple[int, int] = (0, 0)
    pixel_hash: str | None = None
    packed: image_rows.Packed | None = None


@dataclass(frozen=True)
class Failure:
    reason: str


@contextmanager
def _watched(seconds: float | None) -> Iterator[None]:
    """Only ending the process stops a decoder that hangs in native code."""
    if seconds and sys.__stderr__:
        faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__)
    try:
        yield
    finally:
        if seconds:
            faulthandler.cancel_dump_traceback_later()


def _read(task: Task, job: Job, *, pixels: bool) -> tuple[Reading | Failure, DecodedImage | None]:
    path = task.root / task.path
    try:
        with _watched(job.decode_seconds), path.open("rb") as file:
            content_hash = hashlib.file_digest(file, "sha256").hexdigest()[:HASH_DIGITS]
            picture = decode(path, job.profile.decoded_side) if pixels else None
            metadata = read_metadata(path)
            settled = is_unchanged(path, *task.stamp[:2])
    except InputError as error:
        return Failure(str(error)), None
    except OSError as error:
        return Failure(f"The file cannot be read: {error.strerror}."), None
    if not settled:
        return Failure("The file was being written. It will be read again."), None
    return Reading(content_hash, metadata), picture


def identify(tasks: Sequence[Task], job: Job) -> list[Reading | Failure]:
    """Hash and read keywords only: enough for a file that was moved, copied or touched."""
    return [_read(task, job, pixels=False)[0] for task in tasks]


def read(tasks: Sequence[Task], job: Job) -> list[Reading | Failure]:
    outcomes = []
    wanted: list[tuple[Reading, Image.Image]] = []
    for task in tasks:
        outcome, picture = _read(task, job, pixels=True)
        outcomes.append(outcome)
        if isinstance(outcome, Reading) and picture:
            outcome.size = picture.width, picture.height
            pixels = repr(outcome.size).encode() + picture.image.tobytes()
            outcome.pixel_hash = hashlib.sha256(pixels).hexdigest()[:HASH_DIGITS]
            if outcome.pixel_hash != task.described_pixels:
                wanted.append((outcome, picture.image))
    rows = packed([image for _, image in wanted], job.profile, job.runtime) if wanted else []
    for (reading, _), row in zip(wanted, rows, strict=True):
        reading.packed = row
    return outcomes
