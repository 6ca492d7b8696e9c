"""What every segmenter promises."""

import numpy as np
import pytest
from skimage import data, measure

from picsom.errors import InputError
from picsom.segmentation import Segmenter, segment

CRITERIA = pytest.mark.parametrize("criterion", ["moments", "edges", "tokens"])
NOISE = np.random.default_rng(0).integers(0, 256, (40, 60, 3), dtype=np.uint8)
IMAGES = {
    "photo": data.astronaut()[:400:5, ::5],
    "noise": NOISE,
    "flat": np.full((30, 40, 3), 90, np.uint8),
    "black": np.zeros((30, 40, 3), np.uint8),
    "pixel": NOISE[:1, :1],
    "pair": NOISE[:1, :2],
    "row": NOISE[:1],
    "column": NOISE[:, :1],
}
COLOURS = np.array([[200, 80, 40], [40, 160, 60], [40, 70, 210], [235, 225, 70]])


def cut(rgb, criterion, leaves):
    """A coarse copy of the picture stands in for the network's tokens."""
    return segment(rgb, Segmenter(criterion, leaves), rgb[::6, ::6].astype(np.float32) - 128)


def painted(plan, colours=COLOURS):
    noise = np.random.default_rng(0).normal(0, 1, (*plan.shape, 3))
    return (colours[plan] + noise).astype(np.uint8)


def best_overlap(tree, truth):
    return max(
        (tree.mask(node) & truth).sum() / (tree.mask(node) | truth).sum() for node in range(tree.nodes)
    )


@CRITERIA
@pytest.mark.parametrize("picture", IMAGES)
def test_segments_are_connected_and_form_one_tree(criterion, picture):
    rgb = IMAGES[picture]
    tree = cut(rgb, criterion, 8)
    assert tree.labels.shape == rgb.shape[:2]
    assert np.unique(tree.labels).tolist() == list(range(tree.leaves))
    assert tree.leaves <= 8
    assert sorted(tree.merges.ravel()) == list(range(tree.nodes - 1))
    assert (tree.merges < np.arange(tree.leaves, tree.nodes)[:, None]).all()
    for node in range(tree.nodes):
        assert measure.label(tree.mask(node), connectivity=1).max() == 1
        assert tree.areas[node] == pytest.approx(tree.mask(node).mean())
    assert tree.mask(tree.nodes - 1).all()


@CRITERIA
@pytest.mark.parametrize("leaves", [1, 8, 128])
def test_photo_gets_as_many_leaves_as_asked(criterion, leaves):
    assert cut(IMAGES["photo"], criterion, leaves).leaves == leaves


@CRITERIA
def test_fewer_leaves_are_segments_of_the_finer_tree(criterion):
    fine, coarse = (cut(IMAGES["photo"], criterion, leaves) for leaves in (16, 4))
    assert [best_overlap(fine, coarse.mask(node)) for node in range(coarse.nodes)] == [1] * coarse.nodes


@CRITERIA
def test_memory_layout_changes_nothing_and_the_picture_is_left_alone(criterion):
    rgb = np.ascontiguousarray(IMAGES["photo"])
    first, second = cut(rgb, criterion, 8), cut(np.asfortranarray(rgb), criterion, 8)
    assert (first.labels == second.labels).all()
    assert (first.merges == second.merges).all()
    assert (rgb == IMAGES["photo"]).all()


@CRITERIA
def test_painted_shapes_become_the_leaves(criterion):
    plan = np.zeros((72, 96), int)
    plan[:, 48:], plan[18:54, 12:36], plan[24:48, 60:84] = 1, 2, 3
    tree = cut(painted(plan), criterion, 4)
    assert min(best_overlap(tree, plan == shape) for shape in range(4)) > 0.98


@CRITERIA
def test_like_colours_join_first(criterion):
    plan = np.repeat(np.arange(3), 24)[None].repeat(36, 0)
    tree = cut(painted(plan, np.array([[200, 60, 40], [215, 100, 50], [40, 70, 210]])), criterion, 3)
    assert (tree.mask(3) == (plan < 2)).mean() > 0.98


def test_tokens_keep_a_thing_of_two_colours_together():
    plan = np.repeat(np.arange(3), 24)[None].repeat(36, 0)
    rgb = painted(plan, np.array([[120, 120, 120], [135, 135, 135], [170, 170, 170]]))
    tokens = np.eye(2, dtype=np.float32)[[[0, 1, 1]]]
    assert (segment(rgb, Segmenter("tokens", 3), tokens).mask(3) == (plan > 0)).mean() > 0.98


@pytest.mark.parametrize("leaves", [0, 129])
def test_leaves_that_cannot_be_stored_are_refused(leaves):
    with pytest.raises(InputError, match="1 to 128"):
        Segmenter("edges", leaves)


def test_merging_by_tokens_needs_them():
    with pytest.raises(InputError, match="tokens"):
        segment(NOISE, Segmenter("tokens", 8))
