"""Texts' vectors, kept on disk, since a vocabulary has thousands and each costs a run of the text tower."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from picsom.arrays import Floats
from picsom.errors import InputError
from picsom.models.model import Model
from picsom.models.network import load
from picsom.models.runtime import Runtime

BATCH = 16
MOST_CACHED = 100_000


def embed_texts(model: Model, texts: Sequence[str], runtime: Runtime) -> Floats:
    """(texts, dimensions), float32, of unit length. Letter case and spacing make no difference."""
    texts = [" ".join(text.encode(errors="replace").decode().lower().split()) for text in texts]
    if not all(any(letter.isalnum() or not letter.isascii() for letter in text) for text in texts):
        raise InputError("There are no words to search for.")
    cache = TextCache(model.source.cache_folder / "texts.sqlite")
    vectors = cache.read(texts)
    missing = list(dict.fromkeys(text for text in texts if text not in vectors))
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        found = dict(zip(batch, load(model, runtime).embed_texts(batch).astype(np.float16), strict=True))
        cache.write(found)
        vectors |= found
    return np.array([vectors[text] for text in texts], np.float32).reshape(-1, model.dimensions)


class TextCache:
    """Shared by all processes and libraries. Where it cannot be read or written, it is done without."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, texts: Sequence[str]) -> dict[str, Floats]:
        vectors = {}
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as db:
            for text in texts:
                for (vector,) in db.execute("SELECT vector FROM texts WHERE digest = ?", [_digest(text)]):
                    vectors[text] = np.frombuffer(vector, np.float16)
        return vectors

    def write(self, vectors: dict[str, Floats]) -> None:
        rows = [(_digest(text), vector.tobytes()) for text, vector in vectors.items()]
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as db, db:
            db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)
            db.execute("DELETE FROM texts WHERE rowid <= (SELECT max(rowid) FROM texts) - ?", [MOST_CACHED])

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        db = sqlite3.connect(self._path)
        db.execute("CREATE TABLE IF NOT EXISTS texts (digest BLOB UNIQUE, vector BLOB)")
        return db


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
