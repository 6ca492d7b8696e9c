from hypothesis import given, settings
from hypothesis import strategies as st

from picsom.models.dinov2 import patch_grid


def test_grid_follows_the_aspect_ratio():
    assert patch_grid(500, 500, 256) == (16, 16)
    assert patch_grid(400, 600, 384) == (16, 24)
    assert patch_grid(600, 400, 384) == (24, 16)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 6000), st.integers(1, 6000), st.integers(100, 800))
def test_any_picture_costs_about_the_patches_asked_for(height, width, patches):
    rows, columns = patch_grid(height, width, patches)
    assert abs(rows * columns - patches) <= 0.05 * patches
