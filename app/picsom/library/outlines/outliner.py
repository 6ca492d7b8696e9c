"""Outline the one object in a box or under a point: with SAM if it is installed, else by our own means."""

import logging

import numpy as np
from PIL import Image

from picsom.arrays import Floats
from picsom.errors import InputError
from picsom.files.shapes import Shape, Size
from picsom.library import geometry
from picsom.library.cache import ResultCache
from picsom.library.context import LibraryContext
from picsom.library.focusing.masks import Masks
from picsom.library.focusing.types import Mask
from picsom.library.outlines.types import Point, Prompt
from picsom.limits import MEGABYTE
from picsom.models import ModelError, sam
from picsom.relevance.feedback import Box

PREVIEW_SIDE = 640
DRAWING_SIDE = 2560
"""A new object is kept in as much detail as the viewer shows."""
CACHE_BYTES = 64 * MEGABYTE
log = logging.getLogger("picsom")


class Outliner:
    def __init__(self, context: LibraryContext, masks: Masks) -> None:
        self._context, self._masks = context, masks
        self._features = ResultCache(CACHE_BYTES)
        self.uses_sam = sam.is_installed()

    def prepare(self, image: str) -> None:
        """Do the slow part of the work, so that each prompt is answered at once."""
        if self._sam_features(image) is None:
            self._masks.prepare(image)

    def shape(self, image: str, prompt: Prompt, size: Size, *, final: bool) -> Shape:
        """``size`` is the image's. A preview is coarser than the final shape."""
        _check(prompt)
        if (features := self._sam_features(image)) is not None:
            logits = Image.fromarray(sam.load(self._context.runtime).logits(features, prompt))
            smooth = logits.resize(
                fitted(size, DRAWING_SIDE if final else PREVIEW_SIDE), Image.Resampling.BILINEAR
            )
            return Shape.of(np.asarray(smooth) > 0)
        region = self._masks.in_box(image, prompt if len(prompt) == 4 else self._box_at(image, prompt))
        if final:
            region = self._masks.enlarged(image, Mask(region.astype(np.uint8), (1.0,), 1.0)).region
        return Shape.of(region)

    def _sam_features(self, image: str) -> list[Floats] | None:
        if not self.uses_sam:
            return None
        try:
            model = sam.load(self._context.runtime)
        except ModelError as error:
            log.warning("Outlines are drawn without SAM until PicSOM is started again. %s", error)
            self.uses_sam = False
            return None
        view, number = self._context.view(), self._context.number(image)
        return self._features.get(
            (view.manifest.generation, view.row(number)),
            lambda: model.encode(self._context.picture(number, 2 * sam.SIDE).image),
        )

    def _box_at(self, image: str, point: Point) -> Box:
        view = self._context.view()
        labels = view.image_rows.segmentation(view.row(self._context.number(image))).labels
        row, column = np.minimum(
            np.multiply(point[::-1], labels.shape).astype(int), np.subtract(labels.shape, 1)
        )
        return geometry.box_around(labels == labels[row, column])


def fitted(size: Size, longest: int) -> Size:
    scale = min(1, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _check(prompt: Prompt) -> None:
    if len(prompt) == 4:
        geometry.checked_box(prompt)
    elif len(prompt) != 2 or not all(0 <= value <= 1 for value in prompt):
        raise InputError(f"Give a box, or a point [x, y], in fractions from 0 to 1, not {list(prompt)}.")
