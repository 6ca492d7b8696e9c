"""What every ranker promises."""

from dataclasses import replace

import numpy as np
import pytest

from painted_index import THINGS, marks, paint_index
from picsom.relevance.feedback import Region
from picsom.relevance.rounds import METHODS


@pytest.fixture(params=METHODS)
def rank(request):
    return METHODS[request.param]


@pytest.fixture(scope="module")
def painted():
    return paint_index(900, ("dinov2", "siglip"))


def some_marks(painted, thing=0):
    return marks(np.flatnonzero(painted.things == thing)[:10], np.flatnonzero(painted.things != thing)[:30])


@pytest.mark.parametrize("objects", ["both", "images", "segments"])
def test_marks_bring_up_pictures_of_the_same_thing_best_first(rank, painted, objects):
    feedback = some_marks(painted)
    ranking = rank(painted.index, feedback, painted.request(feedback, objects=objects))
    assert len(set(ranking.rows)) == 20
    assert (np.diff(ranking.scores) <= 0).all()
    assert np.mean(painted.things[ranking.rows] == 0) >= 0.6, "chance is 1 in 12"
    assert set(ranking.weights) == set(painted.index.spaces_of(objects))
    assert sum(ranking.weights.values()) == pytest.approx(1)


def test_each_result_names_the_segment_that_matched(rank, painted):
    feedback = some_marks(painted)
    ranking = rank(painted.index, feedback, painted.request(feedback))
    assert np.mean(ranking.nodes == painted.slots[ranking.rows]) >= 0.7


def test_without_segments_the_match_is_the_whole_picture(rank, painted):
    feedback = some_marks(painted)
    ranking = rank(painted.index, feedback, painted.request(feedback, objects="images"))
    assert np.array_equal(ranking.nodes, painted.index.roots(ranking.rows))


@pytest.mark.parametrize("with_subject", [False, True])
@pytest.mark.parametrize("left", [0, 1, 7, 500])
def test_only_allowed_pictures_are_given_and_the_page_is_full(rank, painted, left, with_subject):
    allowed = np.zeros(len(painted.index), bool)
    allowed[np.flatnonzero(painted.things != 0)[20:][:left]] = True
    feedback = some_marks(painted) if with_subject else marks()
    ranking = rank(painted.index, feedback, replace(painted.request(candidates=20), allowed=allowed))
    assert len(set(ranking.rows)) == len(ranking.scores) == len(ranking.nodes) == min(left, 20)
    assert allowed[ranking.rows].all()


def test_with_no_subject_the_page_is_an_overview(rank, painted):
    feedback = marks(nonrelevant=[5])
    ranking = rank(painted.index, feedback, painted.request(feedback))
    assert len(set(painted.things[ranking.rows])) >= THINGS - 2
    assert (ranking.probabilities, ranking.remaining) == (None, None)


def test_a_region_finds_what_is_in_it_rather_than_its_pictures_subject(rank, painted):
    leaves = painted.index.leaf_counts[12]
    clutter = (painted.slots[12] + 1) % leaves
    cover = (np.arange(leaves) == clutter).astype(np.float32)
    feedback = marks(regions=[Region(True, painted.probe(12), cover)])
    ranking = rank(painted.index, feedback, painted.request(objects="segments"))
    assert (painted.contents[ranking.rows] == painted.contents[12, clutter]).any(1).mean() >= 0.9


def test_without_segments_a_box_counts_as_a_picture_of_its_own(rank, painted):
    cover = np.ones(painted.index.leaf_counts[0], np.float32)
    feedback = marks(regions=[Region(True, painted.probe(0), cover, crop=painted.probe(1))])
    ranking = rank(painted.index, feedback, painted.request(objects="images"))
    assert np.mean(painted.things[ranking.rows] == 1) >= 0.6


def test_an_upload_far_outside_the_librarys_range_gives_finite_scores(rank, painted):
    probes = [painted.probe(row) for row in range(8)]
    far = [
        replace(one, vectors={key: 1e6 * vectors for key, vectors in one.vectors.items()}) for one in probes
    ]
    ranking = rank(painted.index, marks(regions=[Region(True, one) for one in far]), painted.request())
    assert np.isfinite(ranking.scores).all()


def test_words_alone_find_their_thing(rank, painted):
    feedback = marks(words=painted.prototypes[3] / np.linalg.norm(painted.prototypes[3]))
    ranking = rank(painted.index, feedback, painted.request())
    assert np.mean(painted.things[ranking.rows] == 3) >= 0.8


def test_equal_scores_are_ordered_by_content_hash(rank):
    painted = paint_index(40)
    for space in painted.index.spaces.values():
        space.codes[:], space.units[:] = space.codes[0], space.units[0]
    index = replace(painted.index, leaf_counts=np.ones(40, np.uint8), areas=np.ones_like(painted.index.areas))
    ranking = rank(index, marks([0]), painted.request(marks([0]), count=39))
    assert len(set(ranking.scores)) == 1
    assert ranking.rows.tolist() == (1 + np.argsort(index.hashes[1:])).tolist()


def test_a_library_of_two_pictures_can_be_searched(rank):
    painted = paint_index(2)
    ranking = rank(painted.index, marks([0]), painted.request(marks([0])))
    assert ranking.rows.tolist() == [1]
    assert np.isfinite(ranking.scores).all()
