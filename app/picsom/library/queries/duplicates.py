"""Let one image of a burst stand for the others."""

from functools import cache

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.files.decoding import decode
from picsom.library.view import View

MOST_DISTANCE = 0.3
"""Squared, averaged over the image spaces. Two unrelated images are 2 apart."""
MOST_COLOUR_DIFFERENCE = 14
"""Root mean square, in grey levels, between the images at 6×6 pixels."""
MOST_COARSE_DIFFERENCE = 35
"""At any one of those 36: more means that something has come or gone."""
LEAST_COSINE = 0.9
"""Between the descriptors' own vectors. It only spares decoding the thumbnails of unrelated images."""
MOST_LOCAL_DIFFERENCE = 14
"""In grey levels, at the one of ``SIDE``×``SIDE`` pixels that differs most."""
SIDE = 24


def group_duplicates(view: View, rows: Ints, count: int) -> dict[int, list[int]]:
    """The places in ``rows`` of the first ``count`` distinct images, each with its near-duplicates.

    Those are close in the spaces, which are scaled by the library's own spread, and alike in colour. In a
    library from a fixed camera that spread is mere noise, so images that differ nowhere count as well.
    """
    spaces = {
        key: space for key, space in view.ready_index.spaces_of("images").items() if space.has(rows).all()
    }
    vectors = np.hstack([space.vectors(rows)[:, 0] for space in spaces.values()])
    unscaled = view.image_rows.vectors(next(iter(spaces)), rows)[:, 0]
    unscaled /= np.linalg.norm(unscaled, axis=1, keepdims=True) + 1e-9

    @cache
    def pixels(place: int) -> Floats:
        thumbnail = decode(view.image_rows.thumbnail(rows[place]), 2 * SIDE).image
        return np.asarray(thumbnail.resize((SIDE, SIDE)), np.float32)

    def are_duplicates(one: int, other: int, are_close: bool) -> bool:
        difference = pixels(one) - pixels(other)
        if np.abs(difference).max() < MOST_LOCAL_DIFFERENCE:
            return True
        coarse = difference.reshape(6, SIDE // 6, 6, SIDE // 6, 3).mean((1, 3))
        is_even = (
            np.mean(coarse**2) < MOST_COLOUR_DIFFERENCE**2 and np.abs(coarse).max() < MOST_COARSE_DIFFERENCE
        )
        return are_close and bool(is_even)

    groups: dict[int, list[int]] = {}
    for place in range(len(rows)):
        leaders = np.fromiter(groups, np.intp)
        close = ((vectors[leaders] - vectors[place]) ** 2).sum(1) < MOST_DISTANCE * len(spaces)
        tried = close | (unscaled[leaders] @ unscaled[place] > LEAST_COSINE)
        candidates = zip(leaders[tried].tolist(), close[tried].tolist(), strict=True)
        leader = next((each for each, is_close in candidates if are_duplicates(each, place, is_close)), None)
        if leader is not None:
            groups[leader].append(place)
        elif len(groups) < count:
            groups[place] = []
    return groups
