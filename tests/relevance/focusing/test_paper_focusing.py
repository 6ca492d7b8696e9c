import numpy as np
import pytest
from numpy.testing import assert_allclose

from painted_index import paint_index
from picsom.errors import InputError
from picsom.relevance.focusing import PaperFocuser, PaperSettings, rest_of_library, surfaces
from picsom.relevance.focusing.hierarchy import leaves_of, node_sums
from picsom.relevance.index import SpaceKey
from picsom.segmentation.tree import leaves_under

KEY = SpaceKey("dinov2", "segments")


@pytest.fixture(scope="module")
def painted():
    return paint_index(360, ("dinov2", "rgb"))


@pytest.fixture(scope="module")
def sets(painted):
    rows = np.flatnonzero(painted.things == 2)
    return rows, rest_of_library(painted.index, rows)


def test_given_lambda_weighs_raw_counts(painted, sets):
    index, grid = painted.index, painted.index.spaces[KEY].som.grids[-1]
    positive, negative = (
        np.bincount(index.spaces[KEY].units[rows][index.is_node(rows)], minlength=grid.size) for rows in sets
    )
    expected = grid.low_pass((positive - negative / 30).reshape(grid.side, grid.side))
    assert_allclose(surfaces(index, KEY, *sets, 1 / 30).difference * positive.sum(), expected, atol=1e-5)


def test_automatic_lambda_is_the_papers_at_the_papers_proportions(painted, sets):
    background = np.tile(sets[0], round((9197 - 41) / 41))
    automatic, papers = (
        surfaces(painted.index, KEY, sets[0], background, weight, 1) for weight in (None, 1 / 30)
    )
    assert automatic.keyword.shape == (16, 16)
    assert_allclose(automatic.background, papers.background, rtol=0.01)


def test_scores_are_summed_over_the_chosen_maps(painted, sets):
    def scores(descriptors):
        settings = PaperSettings(descriptors=descriptors, propagate=False)
        return PaperFocuser.fit(painted.index, *sets, settings)(painted.index, sets[0]).segments

    assert_allclose(scores(None), scores(["dinov2"]) + scores(["rgb"]))


def test_best_leaf_is_the_one_that_the_pictures_share(painted, sets):
    index, rows = painted.index, sets[0]
    relevance = PaperFocuser.fit(index, *sets, PaperSettings(descriptors=["dinov2"])).relevance(index, rows)
    best = np.where(index.is_leaf(rows), relevance[:, : index.leaves], -np.inf).argmax(1)
    assert (best == painted.slots[rows]).mean() > 0.9


@pytest.mark.parametrize(
    "settings", [{"descriptors": ["smell"]}, {"descriptors": []}, {"background_weight": -1}]
)
def test_bad_settings_are_refused(painted, sets, settings):
    with pytest.raises(InputError):
        PaperFocuser.fit(painted.index, *sets, PaperSettings(**settings))


def test_walking_many_trees_agrees_with_walking_each(painted):
    index, rows, rng = painted.index, np.arange(60), np.random.default_rng(0)
    values, nodes = rng.random((60, index.leaves)), rng.integers(index.roots(rows) + 1)
    sums, leaves = node_sums(index, rows, values), leaves_of(index, rows, nodes)
    for row, count in enumerate(index.leaf_counts[rows].tolist()):
        under = leaves_under(index.merges[row, : count - 1])
        assert_allclose(sums[row, : len(under)], under @ values[row, :count], rtol=1e-6)
        assert np.flatnonzero(leaves[row]).tolist() == np.flatnonzero(under[nodes[row]]).tolist()
