"""The picture that stands for a keyword."""

import numpy as np

from picsom.arrays import Bools
from picsom.files.decoding import as_jpeg, decode
from picsom.indexing.describing import THUMBNAIL_QUALITY, THUMBNAIL_SIDE
from picsom.library import geometry
from picsom.library.focusing.fitting import Fit
from picsom.library.view import View

CHOICES = 24
MARGIN = 1.15
LEAST_SIDE = 0.3
"""As a share of the short side."""


def cover(view: View, fit: Fit) -> bytes:
    """A JPEG: of the keyword's best images, the one where it is surest and largest, cropped to it."""
    index, rows = view.ready_index, fit.rows[:CHOICES]
    scores = fit.focuser(index, rows)
    areas = (scores.leaves * index.areas[rows, : index.leaves]).sum(1, dtype=np.float32)
    place = int((scores.confidence * np.sqrt(areas) / np.sqrt(np.arange(len(rows)) + CHOICES / 2)).argmax())
    thumbnail = view.image_rows.thumbnail(int(rows[place]))
    if not fit.visibility.visible or not areas[place]:
        return thumbnail
    image = decode(thumbnail, THUMBNAIL_SIDE).image
    region = scores.leaves[place][view.image_rows.segmentation(int(rows[place])).labels]
    return as_jpeg(image.crop(_square_around(region, image.size)), THUMBNAIL_QUALITY)


def _square_around(region: Bools, size: tuple[int, int]) -> tuple[int, int, int, int]:
    start, end = np.reshape(geometry.box_around(region), (2, 2)) * size
    side = min(max(MARGIN * max(end - start), LEAST_SIDE * min(size), 1), *size)
    left, top = ((start + end - side) / 2).clip(0, np.subtract(size, side)).astype(int).tolist()
    return left, top, left + int(side), top + int(side)
