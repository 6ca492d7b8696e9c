"""Files that are built from a model's weights once, and shared by every process."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def cached_file(path: Path, build: Callable[[], bytes]) -> Path | bytes:
    """One process builds the file while the others wait. Where it cannot be kept, gives its content."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    _write_atomically(path, build())
    except OSError:
        return build()
    return path


def _write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)
