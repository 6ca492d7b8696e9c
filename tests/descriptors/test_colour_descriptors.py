import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import fft, stats
from scipy.cluster.vq import vq
from skimage import color

from painted_scenes import disk, figure_vector, grey, photo_scene, vectors, whole_scene
from picsom.descriptors.dominant import ALIKE, CLUSTERS, SHARE_WEIGHT, join_alike, split_clusters


@pytest.fixture(scope="module")
def photo():
    return photo_scene()


def masks(scene):
    return [scene.segmentation.mask(node) for node in range(scene.segmentation.nodes)]


def test_averages_match_plain_means(photo):
    lab = color.rgb2lab(photo.rgb)
    assert_allclose(
        vectors("rgb", photo) * 255, [photo.rgb[mask].mean(0) for mask in masks(photo)], atol=1e-3
    )
    assert_allclose(vectors("lab", photo) * 100, [lab[mask].mean(0) for mask in masks(photo)], atol=0.02)


def test_moments_match_scipy(photo):
    for mask, vector in zip(masks(photo), vectors("moments", photo), strict=True):
        hsv = color.rgb2hsv(photo.rgb)[mask]
        assert_allclose(vector, [*hsv.mean(0), *hsv.std(0), *np.cbrt(stats.moment(hsv, 3))], atol=1e-4)


def test_flat_colour_has_no_spread_or_skew():
    flat = whole_scene(np.full((171, 256, 3), (200, 30, 90), np.uint8))
    assert_allclose(vectors("moments", flat)[0, 3:], 0, atol=1e-3)


def test_layout_is_the_weighted_cosine_transform_of_cell_means(photo):
    rgb = photo.rgb[:96].copy()
    icon = color.rgb2ypbpr(rgb).reshape(8, 12, 8, 16, 3).mean(axis=(1, 3))
    y, cb, cr = (fft.dctn(icon[..., channel], norm="ortho").ravel() for channel in range(3))
    expected = np.concatenate([y[[0, 1, 8, 16, 9, 2]], 2 * cb[[0, 1, 8]], 2 * cr[[0, 1, 8]]])
    weights = [2, 2, 2, 1, 1, 1, 2, 1, 1, 4, 2, 2]
    assert_allclose(vectors("layout", whole_scene(rgb))[0], expected * np.sqrt(weights), atol=0.005)


def test_layout_of_a_flat_ring_does_not_show_its_shape():
    ring = disk(70) & ~disk(60)
    assert_allclose(figure_vector("layout", ring, grey(ring * 255)), [8 * 2**0.5, *[0] * 11], atol=1e-4)


def test_scalable_color_keeps_the_distances_of_the_coarser_histograms(photo):
    coarse = []
    for mask in masks(photo):
        counts, _ = np.histogramdd(photo.hsv[mask], (16, 4, 4), [(0, 1)] * 3)
        curved = np.minimum(counts / mask.sum() / 0.4, 1) ** 0.4
        coarse.append(curved.reshape(8, 2, 2, 2, 4).sum(axis=(1, 3)).ravel() / 2)
    found = vectors("scalable", photo)
    assert_allclose(found @ found.T, np.inner(coarse, coarse), atol=1e-4)


def test_dominant_color_gives_the_two_largest_colours_with_their_shares():
    reds, blue, green = [(200, 20, 20), (215, 28, 35)], (10, 40, 220), (20, 180, 60)
    rgb = np.repeat(np.array([[green, blue, *reds]], np.uint8), [10, 30, 30, 30], axis=1)
    lab = color.rgb2lab(np.array([blue, *reds], np.uint8)) / 100
    expected = [*lab[1:].mean(0), 0.6 * SHARE_WEIGHT, *lab[0], 0.3 * SHARE_WEIGHT]
    assert_allclose(vectors("dominant", whole_scene(rgb))[0], expected, atol=1e-3)


def test_a_single_dominant_colour_is_repeated_with_no_share():
    white = whole_scene(grey(np.full((5, 5), 255)))
    assert_allclose(vectors("dominant", white)[0], [1, 0, 0, SHARE_WEIGHT, 1, 0, 0, 0], atol=1e-3)


def test_splitting_finds_separate_clusters_with_their_weighted_means():
    rng = np.random.default_rng(0)
    corners = np.indices((2, 2, 2)).reshape(3, -1).T * [90.0, 60, 40]
    colours, pixels = corners.repeat(20, axis=0) + rng.normal(size=(160, 3)), rng.integers(1, 9, 160) * 1.0
    centres, sizes = np.zeros((CLUSTERS, 3)), np.zeros(CLUSTERS)
    split_clusters(colours, pixels, centres, sizes)
    found, _ = vq(corners, centres)
    totals = pixels.reshape(8, 20).sum(1)
    assert_allclose(sizes[found], totals)
    assert_allclose(centres[found], (colours * pixels[:, None]).reshape(8, 20, 3).sum(1) / totals[:, None])


def test_joining_matches_plain_agglomeration():
    rng = np.random.default_rng(1)
    centres, sizes = rng.uniform(0, 35, (CLUSTERS, 3)), rng.integers(1, 99, CLUSTERS) * 1.0
    left = [(size, centre.copy()) for size, centre in zip(sizes, centres, strict=True)]
    while True:
        pairs = [(np.sum((left[i][1] - left[j][1]) ** 2), i, j) for i in range(len(left)) for j in range(i)]
        distance, i, j = min(pairs)
        if distance >= ALIKE:
            break
        (one, here), (other, there) = left.pop(i), left[j]
        left[j] = one + other, (one * here + other * there) / (one + other)
    join_alike(centres, sizes)
    assert 1 < len(left) < CLUSTERS
    assert_allclose(sizes[sizes > 0], [size for size, _ in left])
    assert_allclose(centres[sizes > 0], [centre for _, centre in left])
