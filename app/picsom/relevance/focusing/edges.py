"""Enlarge a mask so that it follows the image's own edges: the fast guided filter (He and Sun, 2015)."""

import numpy as np
from PIL import Image
from scipy import ndimage

from picsom.arrays import Floats, Pixels

RADIUS = 3
"""In the small mask's pixels. An outline moves about this far at most."""
SMOOTHNESS = 1e-3
"""The filter's ε, for colours from 0 to 1: at an edge weaker than its root, an outline is only smoothed."""


def enlarged(objects: Pixels, image: Image.Image) -> Pixels:
    """A label map at the image's size. Only the pixels near an outline are looked at."""
    height, width = objects.shape
    if image.size == (width, height):
        return objects
    guide, rgb = np.asarray(image.resize((width, height), Image.Resampling.BOX)) / 255, np.asarray(image)
    large = np.array(Image.fromarray(objects).resize(image.size, Image.Resampling.NEAREST))
    rows, columns = _source_places(image.height, height), _source_places(image.width, width)
    for number, box in enumerate(ndimage.find_objects(objects), 1):
        if box is None:
            continue
        down, across = (slice(max(side.start - 3 * RADIUS, 0), side.stop + 3 * RADIUS) for side in box)
        inside = objects[down, across] == number
        near = ndimage.maximum_filter(inside, 2 * RADIUS - 1) & ~ndimage.minimum_filter(
            inside, 2 * RADIUS - 1
        )
        y, x = (
            np.flatnonzero((places >= side.start - 0.5) & (places < side.start + length - 0.5))
            for places, side, length in zip((rows, columns), (down, across), inside.shape, strict=True)
        )
        local_y, local_x = rows[y] - down.start, columns[x] - across.start
        i, j = np.nonzero(near[(local_y + 0.5).astype(int)][:, (local_x + 0.5).astype(int)])
        *slopes, offset = (
            ndimage.map_coordinates(plane, (local_y[i], local_x[j]), order=1, mode="nearest")
            for plane in _linear_models(guide[down, across], inside.astype(float))
        )
        band = y[i], x[j]
        won = np.einsum("cn,nc->n", slopes, rgb[band]) / 255 + offset > 0.5
        large[band] = np.where(won, number, large[band] * (large[band] != number))
    return large


def _source_places(large: int, small: int) -> Floats:
    return (np.arange(large) + 0.5) * small / large - 0.5


def _linear_models(guide: Floats, inside: Floats) -> Floats:
    """(4, height, width): a and b of q = a·I + b, fitted in each pixel's window and then averaged."""

    def mean(values: Floats) -> Floats:
        return ndimage.uniform_filter(values, 2 * RADIUS + 1, axes=(0, 1))

    colour, share = mean(guide), mean(inside)
    is_mixed = (share > 1e-6) & (share < 1 - 1e-6)
    covariance = mean(guide[..., None] * guide[..., None, :]) - colour[..., None] * colour[..., None, :]
    with_mask = mean(guide * inside[..., None]) - colour * share[..., None]
    slopes = np.zeros_like(guide)
    slopes[is_mixed] = np.linalg.solve(
        covariance[is_mixed] + SMOOTHNESS * np.eye(3), with_mask[is_mixed][..., None]
    )[..., 0]
    return np.moveaxis(mean(np.dstack([slopes, share - (slopes * colour).sum(2)])), 2, 0)
