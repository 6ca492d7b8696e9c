"""Outline the one object in a box or under a point: with SAM if it is installed, else by our own means."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
from PIL import Image

from picsom.arrays import Floats, Pixels
from picsom.errors import InputError
from picsom.files.decoding import fitted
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

T = TypeVar("T")

PREVIEW_SIDE = 640
DRAWING_SIDE = 2560
"""A new object is kept in as much detail as the viewer shows."""
SMALL_BOX = 0.25
"""SAM looks again, in close-up, at a box whose sides are below this share of the image's."""
CLOSE_UP = 2.5
"""The close-up's side, in sides of the box."""
CACHE_BYTES = 96 * MEGABYTE
log = logging.getLogger("picsom")


class Outliner:
    def __init__(self, context: LibraryContext, masks: Masks) -> None:
        self._context, self._masks = context, masks
        self._cache = ResultCache(CACHE_BYTES)
        self.uses_sam = sam.is_installed()

    def prepare(self, image: str) -> None:
        """Do the slow part of the work, so that each prompt is answered at once."""
        if model := self._sam():
            self._features(model, image)
        else:
            self._masks.prepare(image)

    def shape(self, image: str, prompt: Prompt, size: Size, *, final: bool) -> Shape:
        """``size`` is the image's. A preview is coarser than the final shape."""
        _check(prompt)
        if model := self._sam():
            if final and len(prompt) == 4 and max(prompt[2] - prompt[0], prompt[3] - prompt[1]) < SMALL_BOX:
                return _in_close_up(model, self._pixels(image), prompt)
            logits = model.logits(self._features(model, image), prompt)
            return _positive(logits, fitted(size, DRAWING_SIDE if final else PREVIEW_SIDE))
        region = self._masks.in_box(image, prompt if len(prompt) == 4 else self._box_at(image, prompt))
        if final:
            region = self._masks.enlarged(image, Mask(region.astype(np.uint8), (1.0,), 1.0)).region
        return Shape.of(region)

    def _sam(self) -> sam.Sam | None:
        try:
            return sam.load(self._context.runtime) if self.uses_sam else None
        except ModelError as error:
            log.warning("Outlines are drawn without SAM until PicSOM is started again. %s", error)
            self.uses_sam = False
            return None

    def _features(self, model: sam.Sam, image: str) -> list[Floats]:
        return self._from_image("features", image, 2 * sam.SIDE, model.encode)

    def _pixels(self, image: str) -> Pixels:
        return self._from_image("pixels", image, DRAWING_SIDE, np.asarray)

    def _from_image(self, name: str, image: str, side: int, make: Callable[[Image.Image], T]) -> T:
        view, number = self._context.view(), self._context.number(image)
        key = name, view.manifest.generation, view.row(number)
        return self._cache.get(key, lambda: make(self._context.picture(number, side).image))

    def _box_at(self, image: str, point: Point) -> Box:
        """Around the smallest segment there."""
        view = self._context.view()
        labels = view.image_rows.segmentation(view.row(self._context.number(image))).labels
        column, row, _, _ = geometry.in_pixels((*point, *point), labels.shape[1], labels.shape[0])
        return geometry.box_around(labels == labels[row, column])


def _positive(logits: Floats, size: Size) -> Shape:
    return Shape.of(np.asarray(Image.fromarray(logits).resize(size, Image.Resampling.BILINEAR)) > 0)


def _in_close_up(model: sam.Sam, pixels: Pixels, box: Box) -> Shape:
    size = pixels.shape[1], pixels.shape[0]
    corners = np.reshape(box, (2, 2)) * size
    reach = CLOSE_UP / 2 * np.ptp(corners, axis=0).max()
    start = np.floor(corners.mean(0) - reach).clip(0).astype(int)
    end = np.ceil(corners.mean(0) + reach).clip(max=size).astype(int)
    crop = Image.fromarray(pixels[start[1] : end[1], start[0] : end[0]])
    logits = model.logits(model.encode(crop), tuple(((corners - start) / crop.size).ravel().tolist()))
    found = _positive(logits, crop.size)
    return replace(found, left=found.left + int(start[0]), top=found.top + int(start[1]), size=size)


def _check(prompt: Prompt) -> None:
    if len(prompt) == 4:
        geometry.checked_box(prompt)
    elif len(prompt) != 2 or not all(0 <= value <= 1 for value in prompt):
        raise InputError(f"Give a box, or a point [x, y], in fractions from 0 to 1, not {list(prompt)}.")
