"""Hand an export over: as a stream of ZIP, as a new folder, or as one file."""

import io
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import IO, NamedTuple

from picsom.errors import ConflictError, StorageError
from picsom.files.formats import SIDECAR_SUFFIXES, is_image_name
from picsom.limits import MEGABYTE


class Member(NamedTuple):
    name: str
    """Relative, with "/"."""
    content: bytes | Path


class UniqueNames:
    """Gives each member a name of its own, even on a file system that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._taken

    def claim(self, wanted: str) -> str:
        # Windows reads a backslash as a separator, which could lead out of the target.
        name, copies = wanted.replace("\\", "_"), 1
        stem, suffix = os.path.splitext(name)
        while name.casefold() in self._taken:
            copies += 1
            name = f"{stem} ({copies}){suffix}"
        self._taken.add(name.casefold())
        return name


class _Pipe(io.RawIOBase):
    """Cannot seek, which makes `zipfile` write straight through."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def stream_zip(members: Iterable[Member]) -> Iterator[bytes]:
    """Holds about a megabyte of a file at a time. Images are compressed already, so they are stored."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, content in members:
            if isinstance(content, bytes):
                info = zipfile.ZipInfo(name, datetime.now().timetuple()[:6])
                info.external_attr = 0o644 << 16
                archive.writestr(info, content)
                yield pipe.drain()
                continue
            info = zipfile.ZipInfo.from_file(content, name, strict_timestamps=False)
            with content.open("rb") as source, archive.open(info, "w") as target:
                while block := source.read(MEGABYTE):
                    target.write(block)
                    yield pipe.drain()
    yield pipe.drain()


def write_folder(members: Iterable[Member], folder: Path) -> None:
    """The folder must be new or empty, so that nothing in it can be written over."""
    with _naming_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise ConflictError(f"{folder} is not empty. Export into a new folder.")
        for name, content in members:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, bytes):
                (folder / name).write_bytes(content)
            else:
                shutil.copy2(content, folder / name)


def export_file(path: Path) -> AbstractContextManager[IO[bytes]]:
    """May replace an earlier export, but never an image, a sidecar or a backup."""
    name = path.resolve().name
    if path.exists() and (
        is_image_name(name) or name.endswith(SIDECAR_SUFFIXES) or not path.is_file() or _is_database(path)
    ):
        raise ConflictError(f"{path} is not an export, and is not written over. Choose another name.")
    return replacing(path)


def _is_database(path: Path) -> bool:
    with _naming_failure(path), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """After a kill or on a full disk, the path holds the whole old file or the whole new one."""
    path = path.resolve()
    draft = path.with_name(f".picsom-{token_hex(4)}")
    with _naming_failure(path):
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _naming_failure(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{target} cannot be written: {error.strerror}.") from error
