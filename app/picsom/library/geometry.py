"""Parts of images as boxes and masks, which outlive any one segmentation."""

from io import BytesIO

import numpy as np
from PIL import Image

from picsom.arrays import Bools, Floats, Pixels
from picsom.errors import InputError, NotFoundError
from picsom.relevance.feedback import Box
from picsom.segmentation import Segmentation


def checked_box(box: Box) -> Box:
    left, top, right, bottom = box
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise InputError(f"A box is [left, top, right, bottom] in fractions from 0 to 1, not {list(box)}.")
    return left, top, right, bottom


def in_pixels(box: Box, width: int, height: int) -> tuple[int, int, int, int]:
    """Rounded outwards, so that it holds at least one pixel."""
    left, top = min(int(box[0] * width), width - 1), min(int(box[1] * height), height - 1)
    return left, top, max(left + 1, int(np.ceil(box[2] * width))), max(top + 1, int(np.ceil(box[3] * height)))


def box_mask(box: Box, shape: tuple[int, ...]) -> Bools:
    left, top, right, bottom = in_pixels(box, shape[1], shape[0])
    mask = np.zeros(shape, bool)
    mask[top:bottom, left:right] = True
    return mask


def box_around(mask: Bools) -> Box:
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    height, width = mask.shape
    return (
        int(columns[0]) / width,
        int(rows[0]) / height,
        int(columns[-1] + 1) / width,
        int(rows[-1] + 1) / height,
    )


def node_mask(segmentation: Segmentation, node: int) -> Bools:
    if not 0 <= node < segmentation.nodes:
        raise NotFoundError(f"There is no segment {node}: this image has 0 to {segmentation.nodes - 1}.")
    return segmentation.mask(node)


def grey_png(values: Pixels) -> bytes:
    out = BytesIO()
    Image.fromarray(values).save(out, "PNG", compress_level=3)
    return out.getvalue()


def mask_png(mask: Bools) -> bytes:
    return grey_png(mask * np.uint8(255))


def mask_from_png(png: bytes, shape: tuple[int, ...]) -> Bools:
    return np.asarray(Image.open(BytesIO(png)).resize((shape[1], shape[0]), Image.Resampling.BILINEAR)) >= 128


def cover(segmentation: Segmentation, mask: Bools) -> Floats:
    """(n,): the share of each leaf that lies under a mask of the labels' shape."""
    inside = np.bincount(segmentation.labels[mask], minlength=segmentation.leaves)
    return (inside / np.bincount(segmentation.labels.ravel())).astype(np.float32)
