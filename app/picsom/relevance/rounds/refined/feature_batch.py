"""Images side by side as arrays, whether they are rows of the library, parts of them or uploads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.feedback import Region
from picsom.relevance.imputation import complete_vectors
from picsom.relevance.index import Index, SpaceKey

CLOSE_UP = 0.5
"""The share, in a box's vector, of the box described as an image of its own."""


@dataclass(frozen=True)
class FeatureBatch:
    vectors: dict[SpaceKey, Floats]
    """(images, slots, dimensions). Spare slots repeat the first, so that they change no maximum."""
    areas: Floats
    """(images, leaves); zero in spare slots."""

    def __len__(self) -> int:
        return len(self.areas)

    def __getitem__(self, places: Ints) -> "FeatureBatch":
        return FeatureBatch(
            {key: vectors[places] for key, vectors in self.vectors.items()}, self.areas[places]
        )

    @classmethod
    def of_rows(cls, index: Index, keys: Iterable[SpaceKey], rows: Ints) -> "FeatureBatch":
        is_leaf = index.is_leaf(rows)
        places, slots = np.nonzero(~is_leaf)
        vectors = {key: complete_vectors(index, key, rows) for key in keys}
        for key, leaves in vectors.items():
            if key.kind == "segments":
                leaves[places, slots] = leaves[places, 0]
        return cls(vectors, np.where(is_leaf, index.areas[rows, : index.leaves], 0).astype(np.float32))

    @classmethod
    def of_region(cls, index: Index, keys: Sequence[SpaceKey], region: Region) -> "FeatureBatch":
        """A part of an image has as its first leaf the part as a whole, then the leaves that lie in it."""
        if region.crop and all(key.kind == "images" for key in keys):
            region = Region(region.relevant, region.crop)
        areas, mix = region.image.areas, np.eye(len(region.image.areas), dtype=np.float32)
        if region.cover is not None:
            pooled = region.cover**2 * np.sqrt(areas) + 1e-12
            inside = np.flatnonzero(region.cover >= 0.5)[: index.leaves - 1]
            mix = np.vstack([pooled / pooled.sum(), mix[inside]]).astype(np.float32)
            areas = np.r_[region.cover @ areas + 1e-6, areas[inside]]
        spare = index.leaves - len(mix)
        mix = np.vstack([mix, mix[:1].repeat(spare, 0)])
        vectors = {key: _region_vectors(index, key, region, mix)[None] for key in keys}
        return cls(vectors, np.pad(areas, (0, spare)).astype(np.float32)[None])

    @classmethod
    def joined(cls, batches: Sequence["FeatureBatch"]) -> "FeatureBatch":
        if len(batches) == 1:
            return batches[0]
        vectors = {key: np.concatenate([one.vectors[key] for one in batches]) for key in batches[0].vectors}
        return cls(vectors, np.concatenate([one.areas for one in batches]))


def _region_vectors(index: Index, key: SpaceKey, region: Region, mix: Floats) -> Floats:
    rescale, whole = index.spaces[key].reduction.rescale, key.kind == "images"
    vectors = region.image.vectors[key].copy() if whole else rescale(mix @ region.image.vectors[key])
    if region.crop:
        weights = np.ones(1, np.float32) if whole else np.sqrt(region.crop.areas)
        close_up = rescale(weights / weights.sum() @ region.crop.vectors[key])
        vectors[0] = rescale((1 - CLOSE_UP) * vectors[0] + CLOSE_UP * close_up)
    return vectors
