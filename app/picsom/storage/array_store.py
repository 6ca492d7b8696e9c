"""Derived arrays on disk: append-only files, and a manifest that says how much of each counts.

Readers map only the published part of a file, and the one writer only writes past it.
Replacing the manifest is the single atomic step that publishes.
"""

import json
import mmap
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from math import prod
from pathlib import Path
from secrets import token_hex
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from picsom.errors import StorageError
from picsom.relevance.index import Role

T = TypeVar("T")

FORMAT = 2
MANIFEST = "manifest.json"
PATIENCE_SECONDS = 5 if sys.platform == "win32" else 0
READ_AHEAD_UP_TO = 2**29
"""Reading ahead soon has a smaller file in the cache. In a larger one, it makes each row cost a hundred."""


class DamagedError(StorageError):
    """Derived data that cannot be trusted. It can always be rebuilt."""


class FileEntry(BaseModel):
    dtype: str
    shape: tuple[int, ...]
    """Of one row."""
    rows: int = 0
    crc: int = 0

    @property
    def size(self) -> int:
        return self.rows * prod(self.shape) * np.dtype(self.dtype).itemsize


class SpaceEntry(BaseModel):
    folder: str
    listing: str
    recipe: str
    """How it was trained. A space with another recipe than today's is trained again."""
    trained_rows: int
    listed_rows: int
    fitted_rows: int = 0
    """How many there were when the reduction was fitted."""
    role: Role = "ranking"


class PassEntry(BaseModel):
    folder: str
    """Of its full vectors."""
    described_with: str


class FormatHeader(BaseModel):
    format: int = FORMAT


class Manifest(FormatHeader):
    generation: str = Field(alias="edition", default_factory=lambda: f"edition-{token_hex(4)}")
    """The folder of the files. A rebuild starts a new one, so that no mapped file is written over."""
    described_with: str = ""
    """The segmenter, descriptors and models. Images that were described otherwise are described again."""
    passes: dict[str, PassEntry] = {}
    """The descriptors that are filled in after the first pass, by their names."""
    files: dict[str, FileEntry] = {}
    spaces: dict[str, SpaceEntry] = {}
    shed_rows: dict[str, int] = {}
    """For a space, how many of the first rows have kept only their reduced vectors."""


def _crc(fields: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(fields).encode())


def _patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file that a reader has open, and to open one that is being replaced."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()


class ArrayStore:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        self._unsynced: set[Path] = set()

    @classmethod
    def open(cls, folder: Path) -> "ArrayStore":
        """What was last published; empty if nothing was."""
        try:
            text = _patiently((folder / MANIFEST).read_bytes)
        except FileNotFoundError:
            return cls(folder, Manifest())
        try:
            if (found := FormatHeader.model_validate_json(text).format) > FORMAT:
                raise StorageError(
                    f"This library was indexed by a newer PicSOM (format {found}; this one reads up to "
                    f"{FORMAT}). Upgrade PicSOM to open it. Nothing was changed."
                )
            fields = json.loads(text)
            if fields.pop("crc", None) != _crc(fields):
                raise DamagedError(f"{MANIFEST} is damaged")
            return cls(folder, Manifest.model_validate(fields))
        except ValidationError as error:
            raise DamagedError(f"{MANIFEST} is damaged") from error

    def path(self, name: str) -> Path:
        return self.folder / self.manifest.generation / name

    def rows(self, name: str) -> int:
        entry = self.manifest.files.get(name)
        return entry.rows if entry else 0

    def read(self, name: str, *, scattered: bool = False) -> NDArray[Any]:
        """Memory-mapped, read-only. ``scattered`` says that single rows will be read from all over it."""
        entry = self.manifest.files[name]
        shape = (entry.rows, *entry.shape)
        if not entry.size:
            return np.empty(shape, entry.dtype)
        try:
            with self.path(name).open("rb") as file:
                mapped = mmap.mmap(file.fileno(), entry.size, access=mmap.ACCESS_READ)
        except (FileNotFoundError, ValueError) as error:
            raise DamagedError(f"{name} is missing or cut short") from error
        if scattered and entry.size > READ_AHEAD_UP_TO and sys.platform != "win32":
            mapped.madvise(mmap.MADV_RANDOM)
        return np.frombuffer(mapped, entry.dtype).reshape(shape)

    def append(self, name: str, array: NDArray[Any]) -> None:
        entry = self.manifest.files.setdefault(name, FileEntry(dtype=array.dtype.str, shape=array.shape[1:]))
        data = np.ascontiguousarray(array, entry.dtype).reshape(len(array), *entry.shape).tobytes()
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        with path.open("r+b") as file:
            file.seek(entry.size)
            file.write(data)
        entry.rows += len(array)
        entry.crc = zlib.crc32(data, entry.crc)
        self._unsynced.add(path)

    def adopt(self, folder: str) -> None:
        """Take in files that were written by other means, to sync and verify them like the rest."""
        for path in self.path(folder).iterdir():
            data = path.read_bytes()
            self.manifest.files[f"{folder}/{path.name}"] = FileEntry(
                dtype="|u1", shape=(), rows=len(data), crc=zlib.crc32(data)
            )
            self._unsynced.add(path)

    def drop(self, folder: str) -> None:
        self.manifest.files = {
            name: entry for name, entry in self.manifest.files.items() if not name.startswith(f"{folder}/")
        }

    def publish(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{MANIFEST}.new"
        fields = self.manifest.model_dump(mode="json", by_alias=True) | {"format": FORMAT}
        draft.write_text(json.dumps(fields | {"crc": _crc(fields)}))
        for path in [*self._unsynced, draft]:
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        self._unsynced.clear()
        _patiently(lambda: draft.replace(self.folder / MANIFEST))

    def sweep(self) -> None:
        """Delete what the manifest no longer names. Those who have mapped it read on."""
        named = {self.path(name) for name in self.manifest.files}
        named |= {folder for path in named for folder in path.parents}
        ours = {*self.folder.glob("edition-*"), *self.folder.glob("edition-*/**/*")}
        for path in sorted(ours - named, reverse=True):
            with suppress(OSError):  # Windows refuses while it is mapped; the next run tries again
                (path.rmdir if path.is_dir() else path.unlink)()

    def corrupted(self) -> Iterator[str]:
        """Read everything, and name the files that differ from what was written."""
        for name, entry in self.manifest.files.items():
            try:
                intact = zlib.crc32(self.read(name).ravel().data) == entry.crc
            except DamagedError:
                intact = False
            if not intact:
                yield name
