"""Outline the one object that a box was drawn around, without knowing what it is.

As in GrabCut, all outside the box is background, and the inside is decided again and again: here by a vote
among the superpixels that are alike in tokens, colour and place.
"""

import numpy as np

from picsom.arrays import Bools, Floats, Pixels
from picsom.relevance.focusing.superpixels import Superpixels, Window
from picsom.relevance.reduction import unit
from picsom.segmentation.colour import to_lab

MARGIN = 0.2
"""How much of the surroundings is seen, as a share of the box's longer side."""
SIDE = 224
PATCHES = 256
SUPERPIXELS = 400
TURNS = 4
CENTRE_PRIOR = 0.7
MOST_INSIDE = 0.9
"""A box that fills more of the view has no surroundings, so the frame stands for them."""


def surroundings(box: Window, width: int, height: int) -> Window:
    margin = int(np.ceil(MARGIN * box.side))
    return Window(
        max(box.left - margin, 0),
        max(box.top - margin, 0),
        min(box.right + margin, width),
        min(box.bottom + margin, height),
    )


def in_box(rgb: Pixels, tokens: Floats | None, inside: Bools) -> Floats:
    """(height, width): above ½ on the object. All three show the box with its surroundings."""
    superpixels = Superpixels.cut(to_lab(rgb), SUPERPIXELS)
    if tokens is None:
        units = np.zeros((len(superpixels), 1), np.float32)
    else:
        units = unit(superpixels.pool(tokens - tokens.mean((0, 1)), Window(0, 0, *rgb.shape[1::-1]))[0])
    parts = superpixels.parts(units)
    share = np.bincount(superpixels.labels[inside], minlength=len(superpixels)) / (
        superpixels.areas * inside.size
    )
    if inside.mean() > MOST_INSIDE:
        share[parts.contact[0] > 0] = 0
    start, end = np.argwhere(inside)[[0, -1], ::-1] + [[0], [1]]
    reach = (superpixels.boxes[:, :2] + superpixels.boxes[:, 2:] - start - end) / (end - start)
    chance = share * np.exp(-CENTRE_PRIOR * (reach**2).sum(1))
    for _ in range(TURNS):
        votes = parts.smooth(chance[None, None].astype(np.float32))[0, 0]
        votes /= max(votes.max(), 1e-9)
        chance = share * votes**2 / (votes**2 + (1 - votes) ** 2)
    return superpixels.paint(superpixels.diffused(chance)) * inside
