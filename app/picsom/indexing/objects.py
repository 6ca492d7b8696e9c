"""The vectors of one space's objects, as training and placing need them."""

from dataclasses import replace

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.descriptors import Descriptor
from picsom.relevance.focusing.hierarchy import joins
from picsom.relevance.index import SpaceKey
from picsom.relevance.reduction import Reduction
from picsom.storage import spaces
from picsom.storage.array_store import ArrayStore
from picsom.storage.image_rows import ImageRows


class Objects:
    """It goes on reading the space as it was when this was made, even after that is trained again."""

    def __init__(self, store: ArrayStore, stored: ImageRows, key: SpaceKey, descriptor: Descriptor) -> None:
        self.is_pooled = key.kind == "segments" and descriptor.pooled
        """Only leaves are stored: a composite is the mean of its leaves."""
        self._image_rows, self._key = stored, key
        self._counts = stored.columns["leaf_counts"]
        self._shed = store.manifest.shed_rows.get(str(key), 0)
        if self._shed:
            self._reduction, self._codes = spaces.fitted(store, key)[0], spaces.codes(store, key)
        self.leaf_slots: int = 1 if key.kind == "images" else stored.columns["boxes"].shape[1]

    def is_leaf(self, rows: Ints) -> Bools:
        """(rows, leaf slots). An image is its own only leaf."""
        return np.arange(self.leaf_slots) < self._counts[rows, None]

    def is_node(self, rows: Ints) -> Bools:
        return np.arange(2 * self.leaf_slots - 1) < 2 * self._counts[rows, None].astype(np.intp) - 1

    def full(self, rows: Ints) -> Floats:
        """The descriptor's vectors, as stored or, where they were shed, restored from their reduced form."""
        shed = rows < self._shed
        if not shed.any():
            return self._image_rows.vectors(self._key, rows)
        vectors = np.empty((len(rows), self.leaf_slots, len(self._reduction.mean)), np.float32)
        vectors[shed] = self._reduction.restore(self._reduction.decode(self._codes[rows[shed]]))
        vectors[~shed] = self._image_rows.vectors(self._key, rows[~shed])
        return vectors

    def reduced(self, rows: Ints, reduction: Reduction) -> Floats:
        """(rows, node slots, dimensions), composites included."""
        full = self.full(rows)
        # Projecting is linear, so composites can be averaged after it, where vectors are short.
        vectors = replace(reduction, unit_length=False).apply(full.reshape(-1, full.shape[2]))
        vectors = vectors.reshape(*full.shape[:2], -1)
        if self.is_pooled:
            vectors = self._with_composites(vectors, rows)
        return reduction.rescale(vectors)

    def _with_composites(self, leaves: Floats, rows: Ints) -> Floats:
        nodes = np.concatenate([leaves, np.zeros_like(leaves[:, 1:])], axis=1)
        areas = self._image_rows.columns["areas"][rows].astype(np.float32)
        for places, node, left, right in joins(self._counts[rows], self._image_rows.columns["merges"][rows]):
            share = (areas[places, left] / (areas[places, left] + areas[places, right]))[:, None]
            nodes[places, node] = share * nodes[places, left] + (1 - share) * nodes[places, right]
        return nodes
