"""Make a large library out of a real one, for measuring time and memory only.

    python benchmarks/synthetic.py REAL_LIBRARY COUNT NEW_LIBRARY [--plant OTHER_LIBRARY]

Each new picture has a real picture's segments and keywords. Its vectors are that picture's, mixed with
another's and with noise, and go through the real storage and training. Past the first 50,000, only the
whole-image vectors are new: the segments' are an earlier picture's, since placing them would take
most of the time. The thumbnails are tiny, and the folder is offline. A million pictures need 13 GB.

Planted pictures are added as they are, after the segments' maps are trained, and without their keywords,
which are kept in a file for benchmarks/planted.py.
"""

import argparse
import hashlib
import json
import threading
import time
from collections import defaultdict
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection, insert, select

from picsom.arrays import Ints
from picsom.files.decoding import as_jpeg, decode
from picsom.indexing import upgrading
from picsom.indexing.repair import open_for_writing
from picsom.indexing.training import SHED_FROM, Trainer
from picsom.indexing.worker_pool import WorkerPool
from picsom.library.context import LibraryContext
from picsom.settings import Settings
from picsom.storage import folders, image_rows, images, keyword_counts, keywords, spaces, tables
from picsom.storage.catalogue import set_fact
from picsom.storage.search_terms import terms_of

PLANTED, TRUTH = "planted", "planted.json"
STEP = 1000
ALBUM = 250
"""Pictures in each subfolder."""
MOST_MIXED_IN = 0.5
NOISE = 8
"""In steps of an 8-bit vector, whose typical value is about 35."""
FIRST_DAY, YEARS = datetime(2005, 1, 1), 20
OWN_COLUMNS = {"numbers", "hashes", "thumbnails", "thumbnails-ends", "labels", "labels-ends"}


class RealLibrary:
    def __init__(self, context: LibraryContext) -> None:
        self.image_rows = context.view().image_rows
        numbers = self.image_rows.numbers.tolist()
        with context.catalogue.reading() as db:
            records, listed = images.records(db, numbers), keywords.listed_on(db, numbers)
            self.keyword_rows = [row._asdict() for row in db.execute(select(tables.keywords))]
        self.sizes = [(records[number].width, records[number].height) for number in numbers]
        self.keywords = [listed[number] for number in numbers]
        self.blobs = [
            {
                "thumbnails": as_jpeg(decode(self.image_rows.thumbnail(row), 48).image, 50),
                "labels": self.image_rows.blob("labels", row),
            }
            for row in range(len(numbers))
        ]
        self._random = np.random.default_rng(0)
        self._noise: dict[str, Any] = {}

    def packed(self, rows: Ints, *, mixed: bool, segments: bool = True) -> list[image_rows.Packed]:
        others = self._random.integers(len(self.image_rows), size=len(rows))
        shares = self._random.integers(256 * MOST_MIXED_IN, size=(len(rows), 1, 1), dtype=np.int16)
        columns = {
            name: array[rows]
            for name, array in self.image_rows.columns.items()
            if name not in OWN_COLUMNS and (segments or "-segments" not in name)
        }
        for name in [name for name in columns if mixed and f"{name}-steps" in columns]:
            mixture = (columns[name] * (256 - shares) + self.image_rows.columns[name][others] * shares) >> 8
            columns[name] = (mixture + self._noise_like(name, mixture)).clip(-127, 127).astype(np.int8)
        return [
            image_rows.Packed({name: array[place] for name, array in columns.items()}, self.blobs[row])
            for place, row in enumerate(rows)
        ]

    def _noise_like(self, name: str, array: Any) -> Any:
        """A moving window on one draw: fresh numbers would take most of the time."""
        if name not in self._noise:
            self._noise[name] = (
                self._random.normal(0, NOISE, 2 * STEP * array[0].size).round().astype(np.int16)
            )
        start = self._random.integers(len(self._noise[name]) // 2)
        return self._noise[name][start : start + array.size].reshape(array.shape)


def catalogue_rows(
    db: Connection, source: RealLibrary, folder: int, count: int, drawn: dict[int, int]
) -> list[str]:
    """``drawn`` has the real row of each new image's number. Returns the images' ids."""
    ids = [hashlib.sha256(b"%d" % number).hexdigest()[:32] for number in drawn]
    new: dict[Any, list[dict[str, Any]]] = {tables.images: [], tables.contents: [], tables.files: []}
    new |= {tables.taggings: [], tables.search_terms: []}
    for (number, row), image in zip(drawn.items(), ids, strict=True):
        taken = FIRST_DAY + timedelta(days=365 * YEARS * number / count)
        folder_name = f"{taken.year}/album {number // ALBUM:04}" if number <= count else PLANTED
        path = f"{folder_name}/IMG_{number:07}.jpg"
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
            {"keyword": keyword.id, "image": number, "accepted": True, "source": "sheet"}
            for keyword in source.keywords[row]
            if number <= count
        ]
    for table, rows in new.items():
        if rows:
            db.execute(insert(table), rows)
    return ids


class Maker:
    def __init__(self, real: LibraryContext, count: int, new: LibraryContext, pool: WorkerPool) -> None:
        self._source, self._count, self._catalogue = RealLibrary(real), count, new.catalogue
        self._profile = real.profile()
        with new.catalogue.writing() as db:
            set_fact(db, upgrading.DONE, "yes")
            set_fact(db, "profile", real.profile_name())
            self._folder = folders.add(db, "/synthetic")
            folders.set_online(db, self._folder, False)
            if self._source.keyword_rows:
                db.execute(insert(tables.keywords), self._source.keyword_rows)
            self._store, _ = open_for_writing(new.derived, self._profile, db, verify=False)
        self._trainer = Trainer(new.catalogue, self._store, self._profile, new.settings, pool)
        self._random = np.random.default_rng(1)

    def _append(self, source: RealLibrary, rows: Ints, **how: bool) -> list[str]:
        first = image_rows.row_count(self._store) + 1
        drawn = dict(enumerate(rows.tolist(), first))
        with self._catalogue.writing() as db:
            ids = catalogue_rows(db, source, self._folder, self._count, drawn)
        image_rows.append(self._store, list(drawn), ids, source.packed(rows, **how))
        return ids

    def make(self) -> None:
        originals = self._random.integers(len(self._source.image_rows), size=min(self._count, SHED_FROM))
        for start in range(0, len(originals), STEP):
            self._append(self._source, originals[start : start + STEP], mixed=True)
        self._train()
        if self._count > len(originals):
            self._repeat_segments(originals)
            self._train()
        with self._catalogue.writing() as db:
            keyword_counts.rebuild(db)

    def _repeat_segments(self, originals: Ints) -> None:
        store, keys = self._store, [key for key in self._profile.spaces if key.kind == "segments"]
        entries = {key: store.manifest.spaces[str(key)] for key in keys}
        placed = {key: (spaces.codes(store, key), store.read(f"{entries[key].folder}/units")) for key in keys}
        for start in range(len(originals), self._count, STEP):
            repeated = self._random.integers(len(originals), size=min(STEP, self._count - start))
            self._append(self._source, originals[repeated], mixed=True, segments=False)
            for key, (codes, units) in placed.items():
                spaces.place(store, key, codes[repeated], units[repeated])
        for key, entry in entries.items():
            image_rows.shed_vectors(store, key, self._count)
            entry.trained_rows = entry.fitted_rows = self._count
            spaces.relist_if_due(store, key, image_rows.ImageRows(store), spaces.fitted(store, key)[1])

    def plant(self, real: LibraryContext) -> dict[str, list[str]]:
        """Returns the ids of each keyword's images."""
        source, members = RealLibrary(real), defaultdict(list)
        ids = self._append(source, np.arange(len(source.image_rows)), mixed=False)
        self._trainer.place_new_rows()
        self._store.publish()
        for image, listed in zip(ids, source.keywords, strict=True):
            for keyword in listed:
                members[keyword.leaf].append(image)
        return members

    def _train(self) -> None:
        self._trainer.train_due(1.0, lambda _: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("real", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("new", type=Path)
    parser.add_argument("--plant", type=Path, metavar="LIBRARY")
    arguments = parser.parse_args()
    if arguments.new.exists():
        parser.error(f"{arguments.new} exists already")
    began = time.perf_counter()
    real, new = (LibraryContext(Settings.read(library=path)) for path in (arguments.real, arguments.new))
    with closing(WorkerPool(new.settings, threading.Event())) as pool:
        maker = Maker(real, arguments.count, new, pool)
        maker.make()
        if arguments.plant:
            truth = maker.plant(LibraryContext(Settings.read(library=arguments.plant)))
            (arguments.new / TRUTH).write_text(json.dumps(truth))
    print(f"{arguments.count:,} pictures in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    main()
