"""A segment on its own: its bounding box and its mask."""

from typing import NamedTuple

from picsom.arrays import Bools
from picsom.segmentation.tree import Segmentation


class Cutout(NamedTuple):
    box: tuple[slice, slice]
    """The rows and columns of the image that the segment reaches."""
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
