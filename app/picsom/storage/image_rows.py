"""What indexing keeps of each image, one row of the array store for each.

None of it depends on any other image, so maps can be trained again without reading a file.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, cast, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects

from picsom.arrays import Floats, Ints
from picsom.descriptors import Descriptor
from picsom.relevance.index import Kind, SpaceKey
from picsom.segmentation import Segmentation
from picsom.storage.array_store import ArrayStore

Columns = dict[str, NDArray[Any]]
BLOBS = ("pictures/thumbnails", "pictures/labels")


@dataclass(frozen=True)
class Packed:
    """One image, ready to be appended."""

    columns: Columns
    blobs: Mapping[str, bytes]


def _padded(array: NDArray[Any], slots: int, dtype: type) -> NDArray[Any]:
    padded: NDArray[Any] = np.zeros((slots, *array.shape[1:]), dtype)
    padded[: len(array)] = array
    return padded


def leaf_boxes(segmentation: Segmentation) -> Floats:
    """(n, 4): left, top, right and bottom, in fractions of the image."""
    spans = find_objects(segmentation.labels.astype(np.int32) + 1)
    corners = [(columns.start, rows.start, columns.stop, rows.stop) for rows, columns in spans]
    return (np.array(corners) / np.tile(segmentation.labels.shape[::-1], 2)).astype(np.float32)


def pack_vectors(descriptor: Descriptor, vectors: Mapping[SpaceKey, Floats], leaves: int) -> Columns:
    """``vectors`` has one row for the descriptor's image space, and one for each node for its other."""
    images, segments = (SpaceKey(descriptor.name, kind) for kind in get_args(Kind))
    nodes, slots = vectors[segments], 2 * leaves - 1
    if descriptor.pooled:
        nodes, slots = nodes[: (len(nodes) + 1) // 2], leaves
    encode = _as_int8 if descriptor.network else _as_float16
    return encode(images, vectors[images], 1) | encode(segments, nodes, slots)


def _as_float16(key: SpaceKey, vectors: Floats, slots: int) -> Columns:
    return {str(key): _padded(vectors, slots, np.float16)}


def _as_int8(key: SpaceKey, vectors: Floats, slots: int) -> Columns:
    steps = (np.abs(vectors).max(1, keepdims=True) / 127).clip(1e-4).astype(np.float16)
    codes = np.rint(vectors / steps).clip(-127, 127)
    return {str(key): _padded(codes, slots, np.int8), f"{key}-steps": _padded(steps, slots, np.float16)}


def pack(segmentation: Segmentation, vectors: Columns, thumbnail: bytes, leaves: int) -> Packed:
    columns = {
        "leaf_counts": np.array(segmentation.leaves, np.uint8),
        "merges": _padded(segmentation.merges, leaves - 1, np.uint8),
        "areas": _padded(segmentation.areas, 2 * leaves - 1, np.float16),
        "boxes": _padded(np.rint(leaf_boxes(segmentation) * 255), leaves, np.uint8),
        "label_shapes": np.array(segmentation.labels.shape, np.uint16),
    }
    return Packed(
        columns | vectors, {"thumbnails": thumbnail, "labels": zlib.compress(segmentation.labels.tobytes())}
    )


def hash_start(image_id: str) -> int:
    return int(image_id[:16], 16)


def row_count(store: ArrayStore) -> int:
    return store.rows("pictures/numbers")


def keys(store: ArrayStore) -> list[SpaceKey]:
    """The spaces for which full vectors are kept."""
    columns = (PurePosixPath(name).stem.rpartition("-") for name in store.manifest.files)
    return [SpaceKey(name, cast(Kind, kind)) for name, _, kind in columns if kind in get_args(Kind)]


def vector_count(store: ArrayStore, key: SpaceKey) -> int:
    return store.manifest.shed_rows.get(str(key), 0) + store.rows(_file(store, str(key)))


def _file(store: ArrayStore, column: str) -> str:
    """A column that has shed its first rows starts a new file, since others may have mapped the old one."""
    shed = store.manifest.shed_rows.get(column.removesuffix("-steps"))
    later = store.manifest.passes.get(column.partition("-")[0])
    return f"{later.folder if later else 'pictures'}/{column}{f'.{shed}' if shed else ''}"


def shed_vectors(store: ArrayStore, key: SpaceKey, rows: int) -> None:
    """Let go of a network's full vectors, once the space holds all its ``rows`` in reduced form."""
    columns = str(key), f"{key}-steps"
    empties = [store.read(_file(store, column))[:0] for column in columns]
    for column in columns:
        del store.manifest.files[_file(store, column)]
    store.manifest.shed_rows[str(key)] = rows
    for column, empty in zip(columns, empties, strict=True):
        store.append(_file(store, column), empty)


def remove_vectors(store: ArrayStore, key: SpaceKey) -> None:
    for column in (str(key), f"{key}-steps"):
        store.manifest.files.pop(_file(store, column), None)
    store.manifest.shed_rows.pop(str(key), None)


def append_columns(store: ArrayStore, rows: Sequence[Columns]) -> None:
    for name in rows[0]:
        store.append(_file(store, name), np.stack([row[name] for row in rows]))


def append(store: ArrayStore, numbers: Sequence[int], ids: Sequence[str], stored: Sequence[Packed]) -> None:
    store.append("pictures/numbers", np.array(numbers, np.uint32))
    store.append("pictures/hashes", np.array([hash_start(image) for image in ids], np.uint64))
    append_columns(store, [image.columns for image in stored])
    for name in stored[0].blobs:
        blobs = [image.blobs[name] for image in stored]
        ends = store.rows(f"pictures/{name}") + np.cumsum([len(blob) for blob in blobs], dtype=np.int64)
        store.append(f"pictures/{name}", np.frombuffer(b"".join(blobs), np.uint8))
        store.append(f"pictures/{name}-ends", ends)


class ImageRows:
    """Reads the rows that the store held when this was made."""

    def __init__(self, store: ArrayStore) -> None:
        folders = {"pictures", *(entry.folder for entry in store.manifest.passes.values())}
        names = [name for name in store.manifest.files if name.partition("/")[0] in folders]
        self.columns = {PurePosixPath(name).stem: store.read(name, scattered=name in BLOBS) for name in names}
        self._shed_rows = dict(store.manifest.shed_rows)
        self.numbers: Ints = self.columns.get("numbers", np.zeros(0, np.uint32))
        """Each row's image, by its number in the catalogue."""

    def __len__(self) -> int:
        return len(self.numbers)

    def blob(self, name: str, row: int) -> bytes:
        ends = self.columns[f"{name}-ends"]
        return self.columns[name][ends[row - 1] if row else 0 : ends[row]].tobytes()

    def thumbnail(self, row: int) -> bytes:
        return self.blob("thumbnails", row)

    def segmentation(self, row: int) -> Segmentation:
        labels = np.frombuffer(zlib.decompress(self.blob("labels", row)), np.uint8)
        merges = self.columns["merges"][row, : self.columns["leaf_counts"][row] - 1]
        return Segmentation(labels.reshape(self.columns["label_shapes"][row]), merges)

    def vectors(self, key: SpaceKey, rows: Ints) -> Floats:
        """The descriptor's own vectors, as stored: (len(rows), slots, dimensions), float32."""
        rows = rows - self._shed_rows.get(str(key), 0)
        if (rows < 0).any():
            raise IndexError(f"Only the reduced vectors of these rows are kept for {key}.")
        vectors = self.columns[str(key)][rows].astype(np.float32)
        if (steps := self.columns.get(f"{key}-steps")) is not None:
            vectors *= steps[rows].astype(np.float32)
        return vectors
