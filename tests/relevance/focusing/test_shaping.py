import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from picsom.relevance.focusing import boxes, enlarged, objects
from picsom.relevance.focusing.shaping import close_ups
from picsom.relevance.focusing.superpixels import Superpixels, Window
from picsom.relevance.reduction import unit
from picsom.segmentation.colour import to_lab

RNG = np.random.default_rng(0)


def disk(shape, y, x, radius):
    return np.hypot(*(np.indices(shape) - np.array([y, x])[:, None, None])) < radius


def painted(mask):
    colours = np.where(mask[..., None], (200, 60, 40), (60, 120, 60))
    return (colours + RNG.integers(0, 12, (*mask.shape, 3))).astype(np.uint8)


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("shape", [(1, 1), (1, 400), (400, 1), (200, 300)])
def test_superpixels_cover_an_image_of_any_shape(shape):
    superpixels = Superpixels.cut(to_lab(RNG.integers(0, 256, (*shape, 3), np.uint8)), 300)
    ones = np.ones(len(superpixels), np.float32)
    assert len(superpixels) == len(np.unique(superpixels.labels)) <= 300
    assert superpixels.areas.sum() == pytest.approx(1)
    assert superpixels.paint(superpixels.diffused(ones)) == pytest.approx(np.ones(shape))


def test_pooling_is_the_mean_of_the_bilinearly_enlarged_grid():
    superpixels = Superpixels.cut(to_lab(painted(disk((60, 90), 30, 40, 20))), 40)
    grid, window = RNG.normal(size=(4, 6, 2)).astype(np.float32), Window(10, 20, 70, 60)
    means, inside = superpixels.pool(grid, window)
    plain = ndimage.zoom(grid, (10, 10, 1), order=1, mode="nearest", grid_mode=True)
    labels = superpixels.labels[window.slices]
    for label in np.unique(labels):
        assert means[label] == pytest.approx(plain[labels == label].mean(0), abs=1e-4)
        assert inside[label] == pytest.approx(
            (labels == label).sum() / (superpixels.labels == label).sum(), 1e-4
        )


def test_close_ups_frame_small_things_and_leave_large_ones():
    small, large = disk((480, 640), 440, 30, 20), disk((480, 640), 220, 380, 200)
    superpixels = Superpixels.cut(to_lab(painted(small | large)), 300)
    chance = ndimage.mean(small | large, superpixels.labels, range(len(superpixels)))
    (window,) = close_ups(superpixels, chance)
    assert small[window.slices].sum() == small.sum()
    assert window.side == 128


def objects_of(mask, is_thing=True):
    shades = (np.arange(mask.shape[1])[:, None] - 14) // 92 % 2 * 40
    superpixels = Superpixels.cut(to_lab(painted(mask) + shades.astype(np.uint8)), 600)
    chance = 0.05 + 0.9 * ndimage.mean(mask, superpixels.labels, range(len(superpixels))).astype(np.float32)
    # Tokens differ a little from each superpixel to the next.
    vectors = unit(RNG.normal(1, 0.4, (len(superpixels), 32)))
    groups = objects.parted(superpixels, vectors, chance, is_thing)
    return objects.painted(superpixels, chance, groups, np.zeros(mask.shape), 1)


def test_things_that_touch_are_cut_at_their_necks_and_stuff_is_not():
    row = np.any([disk((120, 400), 60, x, 45) for x in (60, 152, 244, 336)], axis=0)
    row[58:61, 60:336] = True
    parted = objects_of(row)
    assert len(parted.scores) == len(set(parted.objects[60, [60, 152, 244, 336]])) == 4
    assert overlap(parted.region, row) > 0.95
    assert len(objects_of(row, is_thing=False).scores) == 1


def test_piece_behind_a_pole_stays_with_its_object_and_a_far_speck_goes():
    mask = disk((200, 400), 100, 100, 80) | disk((200, 400), 30, 350, 6)
    mask[:, 135:143] = False
    parted = objects_of(mask)
    assert parted.objects[100, [100, 160]].tolist() == [1, 1]
    assert parted.objects[30, 350] == 0


def test_enlarged_mask_follows_the_edge_more_closely_than_its_own_pixels():
    image = Image.new("L", (1500, 1000))
    ImageDraw.Draw(image).polygon([(200, 130), (1290, 310), (900, 870), (420, 700)], 255)
    truth, coarse = np.asarray(image) > 0, np.asarray(image.resize((150, 100), Image.Resampling.BOX)) > 127
    objects = np.roll(coarse, 1, axis=1) * np.where(np.arange(150) < 75, 1, 2).astype(np.uint8)
    large = enlarged(objects, Image.fromarray(painted(truth)))
    blocky = objects.repeat(10, 0).repeat(10, 1)
    assert ((large > 0) != truth).sum() < ((blocky > 0) != truth).sum() / 3
    assert set(np.unique(large[:, :700])) == {0, 1}
    assert set(np.unique(large[:, 800:])) == {0, 2}


@pytest.mark.parametrize("box", [np.s_[40:160, 50:170], np.s_[:, :]], ids=["with surroundings", "whole"])
def test_box_finds_its_object_by_colour_alone(box):
    thing, inside = disk((200, 220), 100, 110, 58), np.zeros((200, 220), bool)
    inside[box] = True
    assert overlap(boxes.in_box(painted(thing), None, inside) > 0.5, thing) > 0.9
