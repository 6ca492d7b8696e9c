import numpy as np
import pytest

from picsom.som import Grid
from picsom.som.grid import HALF_LENGTHS


def plain_low_pass(field, toroidal):
    side, half = len(field), HALF_LENGTHS[len(field)]
    blurred = np.zeros_like(field)
    for y, x in np.ndindex(field.shape):
        total = 0
        for down, right in np.ndindex(2 * half + 1, 2 * half + 1):
            row, column = y + down - half, x + right - half
            if toroidal or (0 <= row < side and 0 <= column < side):
                weight = (half + 1 - abs(down - half)) * (half + 1 - abs(right - half))
                blurred[y, x] += weight * field[row % side, column % side]
                total += weight
        blurred[y, x] /= total
    return blurred


@pytest.mark.parametrize("toroidal", [False, True])
@pytest.mark.parametrize("side", [4, 16])
def test_low_pass_is_a_triangular_window_renormalised_at_the_borders(side, toroidal):
    field = np.random.default_rng(0).normal(size=(side, side)).astype(np.float32)
    assert Grid(side, toroidal).low_pass(field) == pytest.approx(plain_low_pass(field, toroidal), abs=1e-6)


def test_density_is_each_units_share():
    density = Grid(4).density(np.array([1, 1, 1, 14]))
    assert (density[0, 1], density[3, 2], density.sum()) == (0.75, 0.25, 1)
    assert not Grid(4).density(np.array([], int)).any()


@pytest.mark.parametrize(
    ("toroidal", "span"), [(False, range(12)), (True, [60, 61, 62, 63, *range(8)])], ids=["flat", "torus"]
)
def test_a_corners_search_window_moves_inwards_or_wraps(toroidal, span):
    assert Grid(64, toroidal).search_windows()[0].tolist() == [y * 64 + x for y in span for x in span]
