"""A segment on its own: its bounding box, its mask, and grids laid over that."""

from typing import NamedTuple

import numpy as np

from picsom.arrays import Bools, Floats
from picsom.segmentation.tree import Segmentation


class Cutout(NamedTuple):
    box: tuple[slice, slice]
    """The rows and columns of the picture that the segment reaches."""
    mask: Bools
    """Of the box's size."""


def cut_out(segmentation: Segmentation) -> list[Cutout]:
    """One cutout for each node."""
    masks = [segmentation.labels == leaf for leaf in range(segmentation.leaves)]
    for left, right in segmentation.merges.tolist():
        masks.append(masks[left] | masks[right])
    boxes = [(_span(mask.any(axis=1)), _span(mask.any(axis=0))) for mask in masks]
    return [Cutout(box, mask[box].copy()) for box, mask in zip(boxes, masks, strict=True)]


def _span(occupied: Bools) -> slice:
    places = occupied.nonzero()[0]
    return slice(places[0], places[-1] + 1)


def overlaps(start: float, stop: float, cells: int, pixels: int) -> Floats:
    """Cut the stretch from ``start`` to ``stop`` into equal cells: each cell's share in each pixel.

    Pixel i reaches from i to i + 1. The result is (cells, pixels), so ``rows @ mask @ columns.T``
    resamples a mask by area, and no part of it is too thin to count.
    """
    size = float(stop - start) / cells
    borders = float(start) + size * np.arange(cells + 1, dtype=np.float32)
    before = (borders[:, None] - np.arange(pixels, dtype=np.float32)).clip(0, 1)
    return (before[1:] - before[:-1]) / size
