import numpy as np
import pytest
from numpy.testing import assert_allclose

from painted_scenes import disk, figure_vector, grey, photo_scene, vectors, whole_scene
from picsom.descriptors.texture import NEIGHBOURS


def test_texture_matches_equation_3_pixel_by_pixel():
    rgb = np.random.default_rng(0).integers(0, 3, (12, 12, 3), dtype=np.uint8)
    mask = disk(6, side=12)
    luma = dict(np.ndenumerate(rgb.astype(int) @ [299, 587, 114]))
    brighter = [
        [luma.get((y + down, x + right), -1) > luma[y, x] for down, right in NEIGHBOURS]
        for y, x in np.argwhere(mask)
    ]
    assert_allclose(figure_vector("texture", mask, rgb), np.mean(brighter, axis=0), atol=1e-6)


def test_on_a_ramp_only_the_uphill_neighbours_are_brighter():
    ramp = grey(np.tile(np.arange(20), (20, 1)))
    assert figure_vector("texture", disk(5, side=20), ramp).tolist() == [0, 0, 1, 0, 1, 0, 0, 1]


@pytest.mark.parametrize(
    ("block", "kind"),
    [([[0, 90], [0, 90]], 0), ([[0, 0], [90, 90]], 1), ([[0, 45], [45, 90]], 2), ([[45, 0], [90, 45]], 3),
     ([[0, 90], [90, 0]], 4), ([[0, 5], [0, 5]], 5)],
)  # fmt: skip
def test_each_kind_of_edge_has_its_bin_and_faint_ones_have_none(block, kind):
    histogram = vectors("edges", whole_scene(grey(np.tile(block, (16, 16)))))[0]
    assert_allclose(histogram.reshape(16, 5), np.tile(np.eye(6, 5)[kind], (16, 1)))


def test_the_outline_of_a_segment_is_no_edge():
    assert not figure_vector("edges", disk(50), grey(disk(50) * 255)).any()


def plain_edge_histogram(luma, mask):
    height, width = mask.shape
    half = max(1, int(np.sqrt(mask.size / 1100)) // 2)
    counts = np.zeros((4, 4, 6))
    for y, x in np.ndindex(height // (2 * half), width // (2 * half)):
        block = np.s_[2 * half * y : 2 * half * (y + 1), 2 * half * x : 2 * half * (x + 1)]
        if mask[block].all():
            a, b, c, d = luma[block].reshape(2, half, 2, half).mean(axis=(1, 3)).ravel()
            edges = np.abs(
                [a - b + c - d, a + b - c - d, 2**0.5 * (a - d), 2**0.5 * (b - c), 2 * (a - b - c + d)]
            )
            part = (2 * y + 1) * half * 4 // height, (2 * x + 1) * half * 4 // width
            counts[part][edges.argmax() if edges.max() > 11_000 else 5] += 1
    return (counts / np.maximum(counts.sum(axis=2, keepdims=True), 1))[..., :5].ravel()


def test_edge_histogram_matches_a_plain_reference():
    photo = photo_scene()
    for scene in (photo, whole_scene(np.tile(photo.rgb, (2, 2, 1)))):
        expected = [plain_edge_histogram(scene.luma[box], mask) for box, mask in scene.cutouts]
        assert_allclose(vectors("edges", scene), expected, atol=1e-6)
