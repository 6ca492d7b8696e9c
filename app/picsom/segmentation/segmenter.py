"""The three ways to cut an image into a tree of segments."""

from dataclasses import dataclass
from typing import Literal

from picsom.arrays import Floats, Pixels
from picsom.errors import InputError
from picsom.segmentation.criteria import Criterion
from picsom.segmentation.merging import merge
from picsom.segmentation.oversegmentation import lab_regions, moment_regions, token_regions
from picsom.segmentation.tree import Segmentation

MOST_LEAVES = 128
"""Node numbers are stored in one byte."""


@dataclass(frozen=True)
class Segmenter:
    criterion: Literal["moments", "edges", "tokens"]
    """The retrieval paper's, the focusing paper's, or merging by a network's patch tokens."""
    leaves: int

    def __post_init__(self) -> None:
        if not 1 <= self.leaves <= MOST_LEAVES:
            raise InputError(f"A segmenter makes 1 to {MOST_LEAVES} leaves, not {self.leaves}.")


def segment(rgb: Pixels, segmenter: Segmenter, tokens: Floats | None = None) -> Segmentation:
    """Cut ``rgb`` (height, width, 3) into at most ``segmenter.leaves`` connected leaves.

    The ``tokens`` criterion needs the network's patch tokens: (rows, columns, dimensions).
    """
    if segmenter.criterion == "moments":
        return merge(moment_regions(rgb), Criterion.MOMENTS, segmenter.leaves)
    if segmenter.criterion == "edges":
        return merge(lab_regions(rgb), Criterion.EDGES, segmenter.leaves)
    if tokens is None:
        raise InputError("Merging by patch tokens needs the picture's tokens.")
    return merge(token_regions(rgb, tokens), Criterion.TOKENS, segmenter.leaves)
