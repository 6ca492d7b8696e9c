"""Make one image of a RAW file and the JPEG of the same exposure.

They are a pair if they share folder, stem and capture time, and look alike. The JPEG's image then stands
for both, and keeps doing so wherever the files go.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from sqlalchemy import Connection

from picsom.files.formats import is_raw_name
from picsom.indexing import likeness, regions
from picsom.storage import contents, folders, images, imported_keywords
from picsom.storage.tables import taggings
from picsom.storage.writer import Writer

CAMERA_SUFFIXES = (".jpg", ".jpeg", ".heic", ".heif", ".hif")


def join(db: Connection, folder: int, paths: Iterable[str]) -> dict[int, int]:
    """Pair these files with their neighbours. Returns the images that were merged, each with its JPEG's."""
    raws, jpegs = defaultdict(set), defaultdict(set)
    for file in folders.with_stems(db, folder, {os.path.splitext(path)[0] for path in paths}):
        stem, suffix = os.path.splitext(file.path)
        if is_raw_name(file.path):
            raws[stem].add(file.image)
        elif suffix.lower() in CAMERA_SUFFIXES:
            jpegs[stem].add(file.image)
    merged: dict[int, int] = {}
    for raw, jpeg in sorted(pair for stem in raws for pair in product(raws[stem], jpegs[stem])):
        if raw != jpeg and raw not in merged and _merge_if_paired(db, raw, jpeg):
            merged[raw] = jpeg
    return merged


def _merge_if_paired(db: Connection, raw: int, jpeg: int) -> bool:
    records, sketches = images.records(db, [raw, jpeg]), contents.sketches_of(db, [raw, jpeg])
    if not (
        len(sketches) == 2
        and records[raw].taken
        and records[raw].taken == records[jpeg].taken
        and all(is_raw_name(file.path) for file in images.locations(db, [raw])[raw])
        and likeness.match(sketches[raw], sketches[jpeg], lambda found: found.is_alike).is_alike
    ):
        return False
    imported_keywords.inherit(db, raw, jpeg)
    Writer(db).delete(taggings, taggings.c.image == raw)
    regions.carry_over(db, raw, sketches[raw], sketches[jpeg])
    regions.hand_over(db, raw, jpeg)
    contents.merge(db, raw, jpeg)
    return True
