from functools import partial

import numpy as np
import pytest
from pycocotools import mask as coco_masks
from scipy import ndimage
from skimage.measure import find_contours

from picsom.files.contours import contours
from picsom.files.shapes import Shape, joined


def filled(polygons, size):
    flat = [(polygon * size).ravel().tolist() for polygon in polygons]
    return coco_masks.decode(coco_masks.merge(coco_masks.frPyObjects(flat, *size[::-1]))) > 0


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def test_contours_lie_on_those_of_scikit_image():
    mask = np.random.default_rng(0).random((30, 40)) < 0.6
    ours, theirs = contours(mask, 0), [ring[:, ::-1] - 0.5 for ring in find_contours(np.pad(mask, 1), 0.5)]
    assert len(ours) == len(theirs)
    in_order = partial(sorted, key=lambda ring: min(ring.tolist()))
    for ring, reference in zip(in_order(ours), in_order(theirs), strict=True):
        assert {*map(tuple, ring)} <= {*map(tuple, reference)}
        assert np.array_equal(filled([ring / (40, 30)], (40, 30)), filled([reference / (40, 30)], (40, 30)))


@pytest.mark.parametrize("seed", range(8))
def test_polygons_fill_as_the_mask_does_with_its_holes_and_islands(seed):
    mask = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(150, 210)), 5) > -0.02
    assert ndimage.binary_fill_holes(mask).sum() > 1.03 * mask.sum()
    shape = Shape.of(mask)
    polygons = shape.polygons()
    assert len(polygons) == ndimage.label(mask)[1]
    assert overlap(filled(polygons, shape.size), mask) > 0.985
    assert overlap(filled([joined(polygons)], shape.size), mask) > 0.985
    assert all(polygon.min() >= 0 and polygon.max() <= 1 for polygon in polygons)


@pytest.mark.parametrize("place", [np.s_[0, 0], np.s_[4, 2:9], np.s_[:, 11], np.s_[2:5, 3:6], np.s_[:, :]])
def test_tiny_and_thin_objects_keep_every_pixel(place):
    mask = np.zeros((8, 12), bool)
    mask[place] = True
    assert np.array_equal(filled(Shape.of(mask).polygons(), (12, 8)), mask)


def test_a_large_object_needs_few_corners():
    rows, columns = np.ogrid[:3000, :4000]
    disk = np.hypot(rows - 1500, columns - 2000) < 1200
    [polygon] = Shape.of(disk).polygons()
    assert len(polygon) < 200
    assert overlap(filled([polygon], (4000, 3000)), disk) > 0.998


@pytest.mark.parametrize("share", [0, 0.003, 0.5, 1])
def test_run_lengths_keep_every_pixel(share):
    mask = np.random.default_rng(0).random((40, 60)) < share
    assert np.array_equal(Shape.decoded(Shape.of(mask).run_lengths).mask(), mask)
