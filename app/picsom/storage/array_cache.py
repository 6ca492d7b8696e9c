"""Arrays that can be computed again, kept in a folder of bounded size that several processes share."""

import hashlib
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

SHARDS = 16
"""Each has its share of the bytes, so that making room never lists the whole cache."""
WRITES_BETWEEN_TRIMS = 8

Arrays = dict[str, NDArray[Any]]


def cache_key(*parts: object) -> str:
    """A digest of arrays, and of plain values by their ``repr``."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(
            repr(part.shape).encode() + part.tobytes()
            if isinstance(part, np.ndarray)
            else repr(part).encode() + b","
        )
    return digest.hexdigest()[:32]


@dataclass(frozen=True)
class ArrayCache:
    """Drops the least recently used. What cannot be read is missing, and a failed write is let go."""

    folder: Path
    max_bytes: int
    compress: bool

    def __contains__(self, key: str) -> bool:
        return self._path(key).exists()

    def get(self, key: str) -> Arrays | None:
        path = self._path(key)
        try:
            with path.open("rb") as file, np.load(file) as stored:
                arrays = dict(stored)
        except (OSError, ValueError, EOFError, BadZipFile, zlib.error):
            return None
        with suppress(OSError):
            os.utime(path)
        return arrays

    def put(self, key: str, arrays: Arrays) -> None:
        path = self._path(key)
        draft = path.with_name(token_hex(8))
        with suppress(OSError):
            # Its parent is not made: a worker on another machine has no library to write into.
            self.folder.mkdir(exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            try:
                with draft.open("xb") as file:
                    (np.savez_compressed if self.compress else np.savez)(file, allow_pickle=False, **arrays)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
            if int(key[-4:], 16) % WRITES_BETWEEN_TRIMS == 0:
                self._trim(path.parent)

    def _path(self, key: str) -> Path:
        return self.folder / f"{int(key[:4], 16) % SHARDS:x}" / f"{key}.npz"

    def _trim(self, shard: Path) -> None:
        files = [(file.stat(), file.path) for file in os.scandir(shard)]
        room = self.max_bytes // SHARDS
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
            if (room := room - status.st_size) < 0:
                os.unlink(path)
