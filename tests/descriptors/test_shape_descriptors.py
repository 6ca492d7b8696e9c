from math import factorial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage
from skimage import measure

from painted_scenes import boot, disk, figure_vector
from picsom.descriptors import fourier, shape, zernike
from picsom.descriptors.disk import SIDE, silhouettes


def polar_pixels(mask):
    """Each pixel's distance and angle in the unit disk, and its area there."""
    points = np.argwhere(mask) @ [1j, 1]
    points -= points.mean()
    radius = np.hypot(abs(points.real) + 0.5, abs(points.imag) + 0.5).max()
    return abs(points) / radius, np.angle(points), radius**-2


def equation_6(n, m, distance):
    return sum(
        (-1) ** s * factorial(n - s) * distance ** (n - 2 * s)
        / (factorial(s) * factorial((n + m) // 2 - s) * factorial((n - m) // 2 - s))
        for s in range((n - m) // 2 + 1)
    )  # fmt: skip


@pytest.mark.parametrize("size", [(1, 1), (5, 9), (150, 110)])
def test_a_silhouette_holds_each_cells_overlap_with_the_pixels(size):
    mask = np.random.default_rng(3).random(size) < 0.6
    pixels = np.argwhere(mask) + 0.5
    centre = pixels.mean(axis=0)
    radius = np.hypot(*(abs(pixels - centre) + 0.5).T).max()
    borders = centre[:, None] + np.linspace(-radius, radius, SIDE + 1)
    down, across = (
        np.diff((borders[axis, :, None] - np.arange(size[axis])).clip(0, 1), axis=0) for axis in (0, 1)
    )
    expected = down @ mask @ across.T * (SIDE / 2 / radius) ** 2
    assert_allclose(silhouettes([mask])[0], expected.ravel(), atol=1e-5)


def test_zernike_matches_equation_4_summed_over_pixels():
    distance, angle, area = polar_pixels(boot())
    expected = [
        abs((n + 1) / np.pi * area * np.sum(equation_6(n, m, distance) * np.exp(1j * m * angle)))
        for n, m in zernike.ORDERS
    ]
    assert_allclose(figure_vector("zernike", boot()), expected, atol=0.005)


def test_a_disk_fills_the_unit_disk_and_has_no_angular_moments():
    vector = figure_vector("zernike", disk(75))
    assert vector[0] == pytest.approx(1, abs=0.02)
    assert_allclose(vector[[m > 0 for _, m in zernike.ORDERS]], 0, atol=0.01)


def test_region_shape_matches_the_transform_summed_over_pixels():
    distance, angle, _ = polar_pixels(boot())
    expected = [
        abs(np.mean((2 * np.cos(np.pi * n * distance) if n else 1) * np.exp(1j * m * angle)))
        for n, m in shape.ORDERS[1:]
    ]
    assert_allclose(figure_vector("shape", boot()), expected, atol=0.01)


@pytest.mark.parametrize(("name", "counts"), [("shape", True), ("zernike", True), ("fourier", False)])
def test_holes_count_for_regions_but_not_for_the_contour(name, counts):
    change = np.linalg.norm(figure_vector(name, disk(50) & ~disk(30)) - figure_vector(name, disk(50)))
    assert change > 0.3 if counts else change == 0


@pytest.mark.parametrize("seed", range(8))
def test_contour_matches_marching_squares_round_the_largest_piece(seed):
    mask = np.random.default_rng(seed).random((24, 30)) < 0.4
    pieces, _ = ndimage.label(ndimage.binary_fill_holes(mask), np.ones((3, 3)))
    largest = pieces == np.bincount(pieces.ravel())[1:].argmax() + 1
    (expected,) = measure.find_contours(np.pad(largest, 1), 0.5, fully_connected="high")
    contour = fourier.outer_contour(mask)
    assert sorted(contour.tolist()) == sorted((expected[1:, ::-1] - 1).tolist())
    assert np.hypot(*np.diff(contour, axis=0).T).max() <= 1


def test_a_rectangle_has_the_fourier_series_of_a_square():
    # A square's coefficients are 1/n² for n = 1, −3, 5, −7..., so the emphasis makes each of them 1.
    mask = np.pad(np.ones((90, 140), bool), 3)
    assert_allclose(figure_vector("fourier", mask), fourier.ORDERS % 4 == 1, atol=0.05)
