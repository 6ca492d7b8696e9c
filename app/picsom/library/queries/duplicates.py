"""Let one image of a burst stand for the others."""

from functools import cache

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.files.decoding import decode
from picsom.library.view import View

MOST_DISTANCE = 0.3
"""Squared, averaged over the image spaces. Two unrelated images are 2 apart."""
MOST_COLOUR_DIFFERENCE = 14
"""Root mean square, in grey levels, between the images at ``SKETCH`` pixels."""
SKETCH = (6, 6)


def group_duplicates(view: View, rows: Ints, count: int) -> dict[int, list[int]]:
    """The places in ``rows`` of the first ``count`` distinct images, each with its near-duplicates."""
    spaces = view.ready_index.spaces_of("images").values()
    vectors = np.hstack([space.vectors(rows)[:, 0] for space in spaces])

    @cache
    def sketch(place: int) -> Floats:
        return np.asarray(decode(view.image_rows.thumbnail(rows[place]), 48).image.resize(SKETCH), np.float32)

    def look_alike(one: int, other: int) -> bool:
        return bool(np.mean((sketch(one) - sketch(other)) ** 2) < MOST_COLOUR_DIFFERENCE**2)

    groups: dict[int, list[int]] = {}
    for place in range(len(rows)):
        leaders = np.fromiter(groups, np.intp)
        near = leaders[((vectors[leaders] - vectors[place]) ** 2).sum(1) < MOST_DISTANCE * len(spaces)]
        leader = next((leader for leader in near.tolist() if look_alike(leader, place)), None)
        if leader is not None:
            groups[leader].append(place)
        elif len(groups) < count:
            groups[place] = []
    return groups
