"""Small segmented pictures whose descriptions are known."""

import numpy as np
from skimage import data, draw

from picsom.descriptors import DESCRIPTORS, Scene
from picsom.segmentation import Segmentation, Segmenter, segment


def figure_scene(mask, rgb=None):
    """Node 0 is the mask, node 1 the rest. Without ``rgb``, the picture is noise."""
    if rgb is None:
        rgb = np.random.default_rng(0).integers(0, 256, (*mask.shape, 3), dtype=np.uint8)
    return Scene(rgb, Segmentation((~mask).astype(np.uint8), np.array([[0, 1]], np.uint8)))


def whole_scene(rgb):
    return Scene(rgb, Segmentation(np.zeros(rgb.shape[:2], np.uint8), np.zeros((0, 2), np.uint8)))


def photo_scene():
    rgb = np.ascontiguousarray(data.astronaut()[:400:4, ::4])
    return Scene(rgb, segment(rgb, Segmenter("edges", 8)))


def grey(levels):
    return np.repeat(np.asarray(levels, np.uint8)[..., None], 3, axis=2)


def boot(transform=((1, 0), (0, 1)), side=160):
    """A shape without symmetry, under a linear map about the picture's centre."""
    corners = np.array([[-30, -25], [-28, -2], [5, 0], [12, 32], [30, 30], [28, -22]])
    return draw.polygon2mask((side, side), corners @ np.transpose(transform) + side / 2)


def disk(radius, side=160):
    return np.hypot(*(np.indices((side, side)) - (side - 1) / 2)) <= radius


def vectors(name, scene):
    return DESCRIPTORS[name].describe(scene).segments


def figure_vector(name, mask, rgb=None):
    return vectors(name, figure_scene(mask, rgb))[0]
