"""Make a large library out of a real one, for measuring time and memory only.

    python benchmarks/synthetic.py REAL_LIBRARY COUNT NEW_LIBRARY

Each new picture has a real picture's segments and keywords. Its vectors are that picture's, mixed with
another's and with noise. They go through the real storage and training. The thumbnails are tiny, and
the folder is offline. A million pictures need 20 GB of disk while they are made, and 9 GB after.
"""

import argparse
import hashlib
import threading
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection, insert, select

from picsom.files.decoding import decode
from picsom.indexing import upgrading
from picsom.indexing.describing import as_jpeg
from picsom.indexing.training import Trainer
from picsom.indexing.worker_pool import WorkerPool
from picsom.library.context import LibraryContext
from picsom.settings import Settings
from picsom.storage import folders, image_rows, images, keyword_counts, keywords, tables
from picsom.storage.array_store import ArrayStore, Manifest
from picsom.storage.catalogue import set_fact
from picsom.storage.search_terms import terms_of

STEP = 1000
ALBUM = 250
"""Pictures in each subfolder."""
MOST_MIXED_IN = 0.5
NOISE = 8
"""In steps of an 8-bit vector, whose typical value is about 35."""
FIRST_DAY, YEARS = datetime(2005, 1, 1), 20
OWN_COLUMNS = {"numbers", "hashes", "thumbnails", "thumbnails-ends", "labels", "labels-ends"}


class Source:
    def __init__(self, archive: LibraryContext) -> None:
        self.image_rows = archive.view().image_rows
        numbers = self.image_rows.numbers.tolist()
        with archive.catalogue.reading() as db:
            records, listed = images.records(db, numbers), keywords.listed_on(db, numbers)
            self.keywords = [row._asdict() for row in db.execute(select(tables.keywords))]
        self.sizes = [(records[number].width, records[number].height) for number in numbers]
        self.keyword_ids = [[keyword.id for keyword in listed[number]] for number in numbers]
        self.blobs = [
            {
                "thumbnails": as_jpeg(decode(self.image_rows.thumbnail(row), 48).image, 50),
                "labels": self.image_rows.blob("labels", row),
            }
            for row in range(len(numbers))
        ]
        self._random = np.random.default_rng(0)
        self._noise: dict[str, Any] = {}

    def draw(self, count: int) -> tuple[list[int], list[image_rows.Packed]]:
        rows, others = self._random.integers(len(self.image_rows), size=(2, count))
        shares = self._random.integers(256 * MOST_MIXED_IN, size=(count, 1, 1), dtype=np.int16)
        columns = {
            name: array[rows] for name, array in self.image_rows.columns.items() if name not in OWN_COLUMNS
        }
        for name in [name for name in columns if f"{name}-steps" in columns]:
            mixed = (columns[name] * (256 - shares) + self.image_rows.columns[name][others] * shares) >> 8
            columns[name] = (mixed + self._noise_like(name, mixed)).clip(-127, 127).astype(np.int8)
        packed = [
            image_rows.Packed({name: array[place] for name, array in columns.items()}, self.blobs[row])
            for place, row in enumerate(rows)
        ]
        return rows.tolist(), packed

    def _noise_like(self, name: str, array: Any) -> Any:
        """A moving window on one draw: fresh numbers would take most of the time."""
        if name not in self._noise:
            self._noise[name] = self._random.normal(0, NOISE, 2 * array.size).round().astype(np.int16)
        start = self._random.integers(len(self._noise[name]) // 2)
        return self._noise[name][start : start + array.size].reshape(array.shape)


def catalogue_rows(
    db: Connection, source: Source, folder: int, count: int, drawn: dict[int, int]
) -> list[str]:
    """``drawn`` has the real row of each new image's number. Returns the images' ids."""
    ids = [hashlib.sha256(b"%d" % number).hexdigest()[:32] for number in drawn]
    new: dict[Any, list[dict[str, Any]]] = {tables.images: [], tables.contents: [], tables.files: []}
    new |= {tables.taggings: [], tables.search_terms: []}
    for (number, row), image in zip(drawn.items(), ids, strict=True):
        taken = FIRST_DAY + timedelta(days=365 * YEARS * number / count)
        path = f"{taken.year}/album {number // ALBUM:04}/IMG_{number:07}.jpg"
        hashes = dict.fromkeys(("id", "pixel_hash"), image)
        size = dict(zip(("width", "height"), source.sizes[row], strict=True))
        new[tables.images].append({"number": number, **hashes, **size, "taken": taken, "first_path": path})
        new[tables.contents].append(
            {"hash": image, "size": 10**9 + number, "image": number, "pixel_hash": image}
        )
        new[tables.search_terms] += [{"term": term, "image": number} for term in terms_of(path)]
        stamp = {"size": 10**9 + number, "mtime_ns": 0, "sidecars": 0}
        new[tables.files].append({"folder": folder, "path": path, "image": number, **stamp})
        new[tables.taggings] += [
            {"keyword": keyword, "image": number, "accepted": True, "source": "sheet"}
            for keyword in source.keyword_ids[row]
        ]
    for table, rows in new.items():
        if rows:
            db.execute(insert(table), rows)
    return ids


def make(real: LibraryContext, count: int, archive: LibraryContext) -> None:
    source, profile = Source(real), real.profile()
    store = ArrayStore(archive.derived, Manifest(described_with=profile.described_with))
    with archive.catalogue.writing() as db:
        set_fact(db, upgrading.DONE, "yes")
        set_fact(db, "profile", real.profile_name())
        folder = folders.add(db, "/synthetic")
        folders.set_online(db, folder, False)
        if source.keywords:
            db.execute(insert(tables.keywords), source.keywords)
        for first in range(1, count + 1, STEP):
            numbers = range(first, min(first + STEP, count + 1))
            rows, packed = source.draw(len(numbers))
            ids = catalogue_rows(db, source, folder, count, dict(zip(numbers, rows, strict=True)))
            image_rows.append(store, numbers, ids, packed)
        keyword_counts.rebuild(db)
    began = time.perf_counter()
    pool = WorkerPool(archive.settings, threading.Event())
    Trainer(store, profile, archive.settings, pool).train(
        list(profile.spaces), np.arange(count), lambda _: None
    )
    pool.close()
    store.publish()
    store.sweep()
    print(f"{count:,} pictures; training and placing took {time.perf_counter() - began:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("real", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("new", type=Path)
    arguments = parser.parse_args()
    if arguments.new.exists():
        parser.error(f"{arguments.new} exists already")
    real, new = (LibraryContext(Settings.read(library=path)) for path in (arguments.real, arguments.new))
    make(real, arguments.count, new)


if __name__ == "__main__":
    main()
