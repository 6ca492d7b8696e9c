"""One object's pixels, and their other forms: polygons, and COCO's run lengths."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
from PIL import Image
from pycocotools import mask as coco_masks
from scipy import ndimage
from scipy.spatial import KDTree

from picsom.arrays import Bools, Floats, Ints
from picsom.files.contours import contours

Size = tuple[int, int]
"""Width and height."""

TOLERANCE = 0.55
"""How far a polygon may stray from the edge, in pixels. Just over a half straightens a staircase."""
TOLERANCE_PER_SIDE = (1 / 2000, 1 / 40)
"""Its least and its most, as shares of the object's side: few corners if that is huge, and exact if tiny."""


class RunLengths(TypedDict):
    """COCO's compressed form of a mask."""

    size: list[int]
    """Height and width."""
    counts: str


class PackedInstance(RunLengths):
    """An object as the catalogue keeps it."""

    score: float | None
    crowd: bool


@dataclass(frozen=True, eq=False)
class Shape:
    """The part of a mask that is not empty. The mask covers a whole image, at any resolution."""

    pixels: Bools
    left: int
    top: int
    size: Size
    """Of the whole mask."""

    @classmethod
    def of(cls, mask: Bools) -> "Shape":
        rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
        size = mask.shape[1], mask.shape[0]
        if not len(rows):
            return cls(np.zeros((0, 0), bool), 0, 0, size)
        pixels = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
        return cls(pixels, int(columns[0]), int(rows[0]), size)

    @classmethod
    def each_of(cls, labels: Ints) -> dict[int, "Shape"]:
        """By label, from a map in which 0 is outside."""
        size = labels.shape[1], labels.shape[0]
        return {
            label: cls(labels[place] == label, place[1].start, place[0].start, size)
            for label, place in enumerate(ndimage.find_objects(labels), 1)
            if place
        }

    @classmethod
    def decoded(cls, run_lengths: RunLengths) -> "Shape":
        return cls.of(coco_masks.decode(run_lengths).view(bool))

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    @property
    def window(self) -> tuple[slice, slice]:
        """Where ``pixels`` lie in the whole mask."""
        height, width = self.pixels.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def mask(self) -> Bools:
        whole = np.zeros(self.size[::-1], bool)
        whole[self.window] = self.pixels
        return whole

    @cached_property
    def run_lengths(self) -> RunLengths:
        by_column = np.zeros(self.size[::-1], np.uint8, order="F")
        by_column[self.window] = self.pixels
        encoded = coco_masks.encode(by_column)
        return {"size": encoded["size"], "counts": encoded["counts"].decode()}

    def resized(self, size: Size) -> "Shape":
        """The same object in a mask of another size, with a smooth outline."""
        if size == self.size:
            return self
        grey = Image.fromarray(self.mask() * np.uint8(255))
        return Shape.of(np.asarray(grey.resize(size, Image.Resampling.BILINEAR)) >= 128)

    @cached_property
    def rings(self) -> list[list[Floats]]:
        """For each connected part, its border and then its holes: (corners, 2), as fractions x and y."""
        side = np.sqrt(self.area)
        tolerance = np.clip(TOLERANCE, *np.multiply(TOLERANCE_PER_SIDE, side))
        parts = Shape.each_of(ndimage.label(self.pixels)[0]).values() if side else ()
        return [
            [
                (ring + np.array([self.left + part.left, self.top + part.top])) / self.size
                for ring in contours(part.pixels, tolerance)
            ]
            for part in sorted(parts, key=lambda part: -part.area)
        ]

    def polygons(self) -> list[Floats]:
        """One for each connected part, the largest first. A cut of no width leads to each hole."""
        return [joined(rings) for rings in self.rings]


@dataclass(frozen=True)
class Instance:
    """One of a keyword's objects in an image."""

    shape: Shape
    score: float | None
    """A model's confidence, from 0 to 1. None if a person has drawn or approved the object."""
    crowd: bool = False
    """COCO's mark for many objects under one outline."""

    def packed(self) -> PackedInstance:
        return {**self.shape.run_lengths, "score": self.score, "crowd": self.crowd}


def union(shapes: list[Shape], size: Size) -> Bools:
    whole = np.zeros(size[::-1], bool)
    for shape in shapes:
        fitted = shape.resized(size)
        whole[fitted.window] |= fitted.pixels
    return whole


def joined(rings: list[Floats]) -> Floats:
    """One polygon that fills as the rings do: from the first, it goes to each other one and back."""
    first, *others = rings
    if not others:
        return first
    corners = KDTree(first)
    places, detours = [], []
    for ring in others:
        distances, nearest = corners.query(ring)
        start = distances.argmin()
        detours.append(np.concatenate([first[[nearest[start]]], ring[start:], ring[: start + 1]]))
        places += [nearest[start]] * len(detours[-1])
    return np.insert(first, places, np.concatenate(detours), axis=0)
