"""What each tool does to a keyword's objects in one image."""

from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from picsom.arrays import Bools
from picsom.files.shapes import Instance, Shape, Size
from picsom.library.outlines.types import Stroke

SAME_OBJECT = 0.5
"""The overlap from which a new outline is taken for another try at an old one."""


def with_outline(objects: list[Instance], drawn: Shape) -> list[Instance]:
    """Add an object, in place of its earlier try and of guesses that hold most of it or lie mostly in it."""
    kept, fitted = [], cache(drawn.resized)
    for instance in objects:
        new = fitted(instance.shape.size)
        shared, areas = _shared(instance.shape, new), (instance.shape.area, new.area)
        if not shared:
            kept.append(instance)
        elif instance.score is None:
            if shared < SAME_OBJECT * (sum(areas) - shared):
                kept.append(instance)
        elif shared < SAME_OBJECT * min(areas):
            kept.append(replace(instance, shape=Shape.of(instance.shape.mask() & ~new.mask())))
    return [*kept, Instance(drawn, None)]


def with_stroke(objects: list[Instance], stroke: Stroke, size: Size) -> list[Instance]:
    """The eraser takes from every object. The brush adds to the one that it touches most, or starts one."""
    sizes = {size, *(instance.shape.size for instance in objects)}
    # After a crop, an object's mask may have other proportions than the image.
    painted = {
        own: Shape.of(_painted(stroke, (own[0], max(1, round(own[0] * size[1] / size[0]))))).resized(own)
        for own in sizes
    }
    touched = [
        _shared(one.shape, painted[one.shape.size]) / max(painted[one.shape.size].area, 1) for one in objects
    ]
    edited = list(objects)
    if not (stroke.erase or any(touched)):
        edited.append(Instance(painted[size], None))
    for place, (instance, share) in enumerate(zip(objects, touched, strict=True)):
        if share and (stroke.erase or place == np.argmax(touched)):
            mask, brush = instance.shape.mask(), painted[instance.shape.size]
            mask[brush.window][brush.pixels] = not stroke.erase
            edited[place] = replace(instance, shape=Shape.of(mask), score=None)
    return [instance for instance in edited if instance.shape.area]


def _shared(one: Shape, other: Shape) -> int:
    return int(np.count_nonzero(one.mask()[other.window] & other.pixels))


def _painted(stroke: Stroke, size: Size) -> Bools:
    canvas = Image.new("1", size)
    # Pillow counts from the centres of pixels.
    points = [(x, y) for x, y in (np.multiply(stroke.points, size) - 0.5).round().tolist()]
    radius = max(stroke.radius * max(size) - 0.5, 0.5)
    draw = ImageDraw.Draw(canvas)
    draw.line(points, 1, round(2 * radius))
    for point in points:
        draw.circle(point, radius, 1)
    return np.asarray(canvas)
