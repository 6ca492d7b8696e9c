"""Sections 3.1 and 3.2 of Sjöberg et al., worked by hand on 4 × 4 maps."""

import numpy as np
import pytest

from painted_index import marks, paint_index
from picsom.relevance.feedback import Request
from picsom.relevance.index import Index, Space, SpaceKey
from picsom.relevance.postings import Listing, Postings
from picsom.relevance.rounds import feedback_surface, paper, unit_labels
from picsom.relevance.rounds.labels import SCANNED_IMAGES
from picsom.relevance.rounds.surfaces import relevance_surface
from picsom.som import Grid, TreeSom

IMAGES, SEGMENTS = SpaceKey("rgb", "images"), SpaceKey("rgb", "segments")


def space_on(units):
    units = np.array(units)
    listing = Listing.of(units, np.ones(units.shape, bool), np.arange(len(units)), 16)
    return Space(None, TreeSom([np.zeros((16, 1))]), units, units, Postings((listing,), units.shape[1]))


@pytest.fixture
def index():
    """Five pictures of two leaves. The first will be relevant, and the second not."""
    spaces = {
        IMAGES: space_on([[5], [10], [5], [6], [10]]),
        SEGMENTS: space_on([[0, 3], [12, 3], [12, 3], [3, 0], [0, 1]]),
    }
    return Index(spaces, np.full(5, 2), None, None, np.zeros((5, 2, 4)), np.arange(5), np.ones(5, bool))


def test_each_sides_weights_sum_to_one_and_are_blurred():
    surface = relevance_surface(Grid(4, toroidal=True), np.array([0, 0, 0, 1]), np.array([10]))
    # The kernel is (1, 2, 1) / 4 along each axis.
    assert surface[0, 0] == pytest.approx(3 / 4 * 1 / 4 + 1 / 4 * 1 / 8)
    assert surface[2, 2] == pytest.approx(-1 / 4)
    assert surface.sum() == pytest.approx(0, abs=1e-7)


def test_a_map_that_mixes_the_two_sides_has_no_say():
    assert not relevance_surface(Grid(16), np.array([3, 90]), np.array([90, 3, 3, 90])).any()


def test_a_mark_on_an_image_is_a_mark_on_each_of_its_segments(index):
    expected = relevance_surface(Grid(4), np.array([0, 3]), np.array([12, 3]))
    assert np.array_equal(feedback_surface(index, marks([0], [1]), SEGMENTS, 0), expected)


# On the image map, unit 5 is worth 1/4 − 1/16, unit 10 the opposite, and unit 6, beside both, nothing.
# On the segment map, corner 0 is worth 1/2 · (2/3)², corner 12 the opposite, and unit 1 is worth
# 1/2 · 2/3 · 1/4. Unit 3 holds a segment of each side, and is worth nothing.
@pytest.mark.parametrize(
    ("objects", "scores"),
    [
        ("images", {2: 3 / 16, 3: 0, 4: -3 / 16}),
        ("segments", {4: 2 / 9 + 1 / 12, 3: 2 / 9, 2: -2 / 9}),
        ("both", {3: 2 / 9, 4: 2 / 9 + 1 / 12 - 3 / 16, 2: 3 / 16 - 2 / 9}),
    ],
)
def test_an_images_value_is_the_sum_over_its_objects_and_maps(index, objects, scores):
    ranking = paper.rank(index, marks([0], [1]), Request(np.arange(5) > 1, objects=objects))
    assert ranking.rows.tolist() == list(scores)
    assert ranking.scores == pytest.approx(list(scores.values()), abs=1e-6)


def test_every_level_adds_the_values_of_the_units_above():
    painted, feedback = paint_index(100), marks([0, 12], [1])
    (key,) = painted.index.spaces_of("images")
    space = painted.index.spaces[key]
    ranking = paper.rank(
        painted.index, feedback, painted.request(feedback, objects="images", every_level=True)
    )
    units = space.units[ranking.rows, 0]
    by_level = [
        feedback_surface(painted.index, feedback, key, level).ravel()[space.som.ancestors(units, level)]
        for level in (0, 1)
    ]
    assert ranking.scores == pytest.approx(sum(by_level))


@pytest.mark.parametrize("pictures", [200, 1100], ids=["all compete", "the central ones compete"])
def test_a_unit_is_labelled_by_an_allowed_object_on_it_and_in_a_small_library_the_nearest(pictures):
    index = paint_index(pictures).index
    ((key, space),) = index.spaces_of("images").items()
    level, allowed = space.som.depth - 1, np.arange(pictures) % 20 > 0
    units = np.arange(space.som.grids[level].size)
    vectors, homes = space.vectors(np.arange(pictures))[:, 0], space.units[:, 0]
    distances = np.linalg.norm(vectors - space.som.codebooks[level][homes], axis=1)
    plain = [min(np.flatnonzero(allowed & (homes == unit)), key=distances.item, default=-1) for unit in units]
    labels = unit_labels(index, key, level, units, allowed)[0]
    assert (labels < 0).tolist() == [row < 0 for row in plain]
    assert allowed[labels[labels >= 0]].all()
    assert (homes[labels] == units)[labels >= 0].all()
    if pictures <= SCANNED_IMAGES:
        assert labels.tolist() == plain
