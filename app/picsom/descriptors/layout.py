"""MPEG-7 Color Layout: the low frequencies of a segment's colours on an 8×8 grid."""

import numpy as np

from picsom.arrays import Floats
from picsom.descriptors.cutout import Cutout
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments

GRID = 8
YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]])
ZIGZAG = ((0, 0), (0, 1), (1, 0), (2, 0), (1, 1), (0, 2))
GAINS = (1, 2, 2)
"""In the middle of their ranges, the standard quantises Cb and Cr twice as finely as Y."""
WEIGHTS = ((2, 2, 2, 1, 1, 1), (2, 1, 1), (4, 2, 2))
"""The recommended weights of the squared differences, for the coefficients kept of Y, Cb and Cr."""


def _overlaps(pixels: int) -> Floats:
    """Cut a line of pixels into equal cells: how much of each pixel lies in each cell, (GRID, pixels)."""
    borders = np.arange(GRID + 1, dtype=np.float32) * (pixels / GRID)
    before = (borders[:, None] - np.arange(pixels, dtype=np.float32)).clip(0, 1)
    return before[1:] - before[:-1]


def _icon(planes: Floats, cutout: Cutout) -> Floats:
    """The mean colour of the segment in each cell of its box: (3, GRID, GRID).

    A cell that the segment misses takes the mean of the others.
    """
    down, right = map(_overlaps, cutout.mask.shape)
    sums = down @ (planes[:, *cutout.box] * cutout.mask.astype(np.float32)) @ right.T
    colours, covered = sums[:3], sums[3]
    occupied = covered > 0
    icon = colours / np.where(occupied, covered, 1)
    return np.where(occupied, icon, icon.sum(axis=(1, 2), keepdims=True) / occupied.sum())


def color_layout(scene: Scene) -> Floats:
    """Six cosine coefficients of Y and three each of Cb and Cr: (nodes, 12)."""
    planes = np.ones((4, *scene.rgb.shape[:2]), np.float32)  # The fourth counts pixels.
    planes[:3] = scene.rgb.transpose(2, 0, 1)
    icons = np.stack([_icon(planes, cutout) for cutout in scene.cutouts]) / 255
    cosines = np.cos(np.pi * np.outer(range(GRID), np.arange(GRID) + 0.5) / GRID)
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    spectra = cosines @ np.einsum("kc,ncyx->nkyx", YCBCR, icons) @ cosines.T
    kept = [
        GAINS[channel] * np.sqrt(weight) * spectra[:, channel, down, right]
        for channel, weights in enumerate(WEIGHTS)
        for weight, (down, right) in zip(weights, ZIGZAG, strict=False)
    ]
    return np.stack(kept, axis=1)


LAYOUT = Descriptor("layout", "MPEG-7 Color Layout", 12, from_segments(color_layout))
