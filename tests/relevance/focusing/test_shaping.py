import numpy as np
import pytest

from picsom.relevance.focusing import Superpixels
from picsom.relevance.focusing.shaping import PIECES

TOKENS = np.random.default_rng(0).normal(size=(4, 6, 8)).astype(np.float32)


@pytest.mark.parametrize("shape", [(1, 1), (1, 400), (400, 1), (200, 300)])
def test_pieces_cover_a_picture_of_any_shape(shape):
    superpixels = Superpixels.cut(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8), TOKENS)
    assert len(superpixels.areas) == len(np.unique(superpixels.labels)) <= PIECES
    assert superpixels.areas.sum() == pytest.approx(1)
    assert superpixels.paint(np.ones(len(superpixels.areas))) == pytest.approx(np.ones(shape))
    assert superpixels.fitted(np.zeros((3, 2), np.uint8)).shape == shape


def test_no_piece_crosses_an_edge_that_runs_through_patches():
    rows, columns = np.indices((200, 300))
    disk = np.hypot(rows - 90, columns - 140) < 55
    rgb = np.where(disk, 200, 60)[..., None] + np.random.default_rng(0).integers(0, 12, (200, 300, 3))
    labels = Superpixels.cut(rgb.astype(np.uint8), TOKENS).labels
    assert not set(labels[disk]) & set(labels[~disk])
