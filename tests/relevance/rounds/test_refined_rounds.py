from dataclasses import replace

import numpy as np
import pytest

from painted_index import THINGS, marks, paint_index, space_of
from picsom.relevance.feedback import Probe, Region
from picsom.relevance.index import SpaceKey
from picsom.relevance.postings import Listing, Postings
from picsom.relevance.reduction import Recipe
from picsom.relevance.rounds.refined import rank
from picsom.relevance.rounds.refined.calibration import Calibration
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.hyperparameters import FITTED
from picsom.relevance.rounds.refined.kernels import gram
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.refined.objectness import objectness, objectness_direction
from picsom.relevance.sampling import at_random

IMAGES, SEGMENTS = SpaceKey("dinov2", "images"), SpaceKey("dinov2", "segments")


@pytest.fixture(scope="module")
def painted():
    """So noisy that one example does not tell its thing."""
    return paint_index(1500, noise=0.9)


def rounds(painted, thing, count=3, wrong=0.0, **settings):
    """Each ranking of a query that starts from one picture, and the feedback for it."""
    random, seen, said = np.random.default_rng(thing), np.array([thing]), np.array([True])
    for _ in range(count):
        feedback = marks(seen[said], seen[~said], outcomes=said[1:])
        ranking = rank(painted.index, feedback, painted.request(feedback, **settings))
        yield ranking, feedback
        truth = painted.things[ranking.rows] == thing
        seen, said = np.r_[seen, ranking.rows], np.r_[said, truth ^ (random.random(len(truth)) < wrong)]


def found(painted, **settings):
    pages = [(thing, ranking) for thing in range(THINGS) for ranking, _ in rounds(painted, thing, **settings)]
    return sum(np.sum(painted.things[ranking.rows] == thing) for thing, ranking in pages)


@pytest.fixture(scope="module")
def found_by_scoring_all(painted):
    return found(painted, candidates=len(painted.index))


def test_marks_find_more_than_plain_similarity_even_when_one_in_ten_is_wrong(painted, found_by_scoring_all):
    vectors = painted.index.spaces[IMAGES].vectors(np.arange(len(painted.index)))[:, 0]
    nearest = np.argsort(-vectors[:THINGS] @ vectors.T)[:, 1:61]
    plain = np.sum(painted.things[nearest] == np.arange(THINGS)[:, None])
    assert plain < found(painted, wrong=0.1) > 0.9 * found_by_scoring_all


def test_a_tenth_of_the_library_as_candidates_finds_nearly_as_much_as_all(painted, found_by_scoring_all):
    assert found(painted, candidates=150) >= 0.97 * found_by_scoring_all


def test_a_thousand_marks_leave_the_rest_sorted(painted):
    seen = np.arange(1000)
    feedback = marks(seen[painted.things[seen] == 0], seen[painted.things[seen] != 0])
    assert (painted.things[rank(painted.index, feedback, painted.request(feedback)).rows] == 0).all()


def test_a_round_reads_a_bounded_number_of_vectors(painted, monkeypatch):
    read, scores = [], Learner.scores
    monkeypatch.setattr(Learner, "scores", lambda self, rows: read.append(len(rows)) or scores(self, rows))
    rank(painted.index, marks([0]), painted.request(marks([0]), candidates=50))
    assert sum(read) <= 50 + 64


def test_a_marks_held_out_score_is_that_of_a_fit_without_it(painted):
    learner = Learner.fit(painted.index, marks([0, 12, 24], range(1, 9)), "both")
    terms = zip(learner.kernel_weights, learner.marked, strict=True)
    kernel = sum(weight * gram(features, features) for weight, features in terms)
    prior = learner.prior_mean.on_marks @ learner.amplitudes
    for place, held_out in enumerate(learner.held_out):
        others = np.arange(len(kernel)) != place
        noisy = kernel[others][:, others] + FITTED.noise * np.eye(others.sum())
        residuals = (learner.training_set.labels - prior)[others]
        plain = prior[place] + kernel[place, others] @ np.linalg.solve(noisy, residuals)
        assert held_out == pytest.approx(plain, abs=1e-5)


def test_a_space_that_says_nothing_of_the_marks_loses_its_weight():
    painted, noise = paint_index(300), SpaceKey("noise", "images")
    spaces = {IMAGES: painted.index.spaces[IMAGES], noise: paint_index(300, noise=50).index.spaces[IMAGES]}
    feedback = marks(range(0, 240, THINGS), [row for row in range(60) if row % THINGS])
    weights = rank(replace(painted.index, spaces=spaces), feedback, painted.request(feedback)).weights
    assert weights[noise] < weights[IMAGES] / 3


def test_what_keeps_clear_of_the_borders_is_learnt_to_be_the_subject():
    painted = paint_index(400)
    index, rows = painted.index, np.arange(400)
    index.boxes[:] = 0, 0, 255, 255
    index.boxes[rows[::2], painted.slots[::2]] = 80, 80, 160, 160
    claims = objectness(index.spaces[SEGMENTS].vectors(rows), objectness_direction(index, SEGMENTS))
    framed = (painted.contents < THINGS) & (painted.contents % 2 == 0)
    assert claims[framed].mean() > 3 * claims[index.is_leaf(rows) & ~framed].mean()


def test_a_boxs_close_up_counts_beside_the_leaves_under_it():
    painted = paint_index(300)
    cover = (np.arange(painted.index.leaf_counts[0]) == painted.slots[0]).astype(np.float32)
    vectors = {key: vectors[painted.slots[1] :][:1] for key, vectors in painted.probe(1).vectors.items()}
    close_ups = None, Probe(vectors, np.ones(1, np.float32))
    learners = (
        Learner.fit(painted.index, marks(regions=[Region(True, painted.probe(0), cover, crop)]), "both")
        for crop in close_ups
    )
    without, with_it = (learner.scores(np.flatnonzero(painted.things == 1)).mean() for learner in learners)
    assert with_it > without + 0.05


def test_the_sample_of_the_rest_stands_for_all_of_it(painted):
    allowed = np.arange(1500) % 3 > 0
    generator = CandidateGenerator.of(Learner.fit(painted.index, marks([0, 12]), "both"))
    candidates = generator.candidates(allowed, 100)
    rows, weights = generator.sample_of_rest(allowed, candidates)
    assert allowed[rows].all()
    assert not set(rows) & set(candidates)
    assert weights.sum() == pytest.approx(900)


def test_a_random_sample_reaches_a_narrow_filter_in_a_large_library(painted):
    size = 100_000
    index = replace(painted.index, leaf_counts=np.ones(size), hashes=np.arange(size)[::-1])
    assert at_random(index, np.isin(np.arange(size), [1, 2, 3]), 2).tolist() == [3, 2]


def test_probabilities_and_ranges_are_about_right_on_pictures_that_they_were_not_fitted_to(painted):
    stated, true, in_range = [], [], []
    for thing in range(THINGS):
        for ranking, feedback in rounds(painted, thing, count=8):
            stated += ranking.probabilities.tolist()
            true += (painted.things[ranking.rows] == thing).tolist()
            left = np.sum(painted.things == thing) - len(feedback.relevant)
            in_range.append(ranking.remaining.low <= left <= ranking.remaining.high)
    gaps = np.bincount((np.array(stated) * 10).astype(int), np.subtract(stated, true))
    assert abs(gaps).sum() / len(stated) < 0.15
    assert np.mean(in_range) >= 0.7


def test_a_search_runs_dry_when_its_thing_is_used_up():
    answers = [ranking.remaining for ranking, _ in rounds(paint_index(600), 0, count=8, page=20)]
    assert [answer.dry for answer in answers[:3]] == [False] * 3
    assert answers[-1].dry
    assert answers[-1].low == 0
    assert all(answer.low <= answer.expected <= answer.high for answer in answers)


def test_saying_only_yes_does_not_make_everything_likely(painted):
    feedback = marks(np.flatnonzero(painted.things == 0)[:60])
    likely = rank(painted.index, feedback, painted.request(feedback, count=1500, at_least=0.5))
    assert likely.probabilities.min() >= 0.5
    assert len(likely.rows) >= 40
    assert np.mean(painted.things[likely.rows] == 0) >= 0.75


def test_the_doubtful_order_reaches_past_more_sure_pictures_than_there_are_candidates():
    painted = paint_index(1500)
    wanted = painted.things < 8
    feedback = marks(np.flatnonzero(wanted)[:100], np.flatnonzero(~wanted)[:100])
    doubtful = rank(painted.index, feedback, painted.request(feedback, order="doubtful"))
    everything = rank(painted.index, feedback, painted.request(feedback, count=1500))
    assert (everything.probabilities > 0.5).sum() > 400
    assert abs(doubtful.probabilities - 0.5) == pytest.approx(
        np.sort(abs(everything.probabilities - 0.5))[:20], abs=0.05
    )


def test_the_match_is_the_whole_thing_though_its_pieces_differ_in_likeness():
    painted = paint_index(600)
    index, space = painted.index, painted.index.spaces[SEGMENTS]
    row = np.flatnonzero((index.leaf_counts == 6) & (painted.things == 3) & (painted.slots == 0))[0]
    leaves = space.vectors(np.array([row]))[0]
    leaves[1:3] = space.reduction.rescale(leaves[0] + np.float32([[0.5], [0.7]]) * leaves[4:6])
    space.codes[row] = space.reduction.encode(leaves)
    others = np.setdiff1d(np.arange(120), [row])
    feedback = marks(others[painted.things[others] == 3], others[painted.things[others] != 3])
    ranking = rank(index, feedback, replace(painted.request(), allowed=np.arange(600) == row))
    first_three_stripes = 7
    assert ranking.nodes.tolist() == [first_three_stripes]


def test_a_search_is_not_dry_before_it_has_looked_at_the_second_camera():
    """Each camera's ground outweighs the thing, so the second's matches score below the first's misses."""
    painted, random = paint_index(1200), np.random.default_rng(0)
    second, wanted = np.arange(1200) >= 600, (painted.things == 0) & (np.arange(1200) % 48 == 0)
    grounds, thing = random.normal(size=(2, 32)), random.normal(size=32)
    vectors = (
        grounds[second.astype(int)] + 0.5 * wanted[:, None] * thing + 0.25 * random.normal(size=(1200, 32))
    )
    recipe = Recipe(32, unit_length=True)
    space = space_of(np.float32(vectors[:, None]), np.ones((1200, 1), bool), painted.index.hashes, recipe)
    index, seen, probes = replace(painted.index, spaces={IMAGES: space}), np.array([0]), []
    for _ in range(25):
        feedback = marks(seen[wanted[seen]], seen[~wanted[seen]], outcomes=wanted[seen[1:]])
        ranking = rank(index, feedback, painted.request(feedback, page=20))
        assert len(set(ranking.rows)) == 20
        assert len(ranking.exploring) <= 10
        if ranking.remaining.dry:
            break
        seen, probes = np.r_[seen, ranking.rows], [*probes, *ranking.rows[ranking.exploring]]
    assert ranking.remaining.dry
    assert second[probes].any()
    assert wanted[seen].sum() == wanted.sum() == 25


def test_the_range_follows_a_common_thing_into_a_large_library_but_not_the_long_shots(painted):
    feedback = marks(range(0, 240, THINGS), [row for row in range(60) if row % THINGS])
    learner, rows = Learner.fit(painted.index, feedback, "both"), np.arange(240, 1500)
    calibration, scores, matches = (
        Calibration.of(learner, feedback),
        learner.scores(rows),
        painted.things[rows] == 0,
    )
    common = calibration.remaining(scores, np.full(len(rows), 800.0))
    assert common.low <= 800 * matches.sum() <= common.high
    rare = calibration.remaining(scores, np.where(scores < np.median(scores), 1600.0, 1))
    assert rare.low <= matches.sum() <= rare.high < 5 * matches.sum()


def test_pictures_that_the_maps_cannot_tell_apart_are_still_searched():
    """All lie on one unit, as a kind does that the maps were not trained on."""
    painted = paint_index(3000)
    spaces = {}
    for key, space in painted.index.spaces.items():
        units, used = np.zeros_like(space.units), painted.index.is_object(key, np.arange(3000))
        listing = Listing.of(units[:, : used.shape[1]], used, painted.index.hashes, space.som.grids[-1].size)
        spaces[key] = replace(space, units=units, postings=Postings((listing,), used.shape[1]))
    feedback = marks([0, 12, 24], range(1, 9))
    ranking = rank(replace(painted.index, spaces=spaces), feedback, painted.request(feedback, count=100))
    assert (painted.things[ranking.rows] == 0).all(), "400 candidates hold about 33"
