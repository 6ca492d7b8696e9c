import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy import stats

from picsom.evaluation.calibration import Claim, calibration_error
from picsom.evaluation.rankings import ANY, BEST, BEST_OF_TRUE, Ranked, curves, pooled_error
from picsom.evaluation.roc import Curve, vertical_average
from picsom.evaluation.selection import select
from picsom.evaluation.truth import TrueMask
from picsom.segmentation import Segmentation


def curve(*true):
    """Of a ranking, best first."""
    return Curve.of(-np.arange(len(true)), np.array(true, bool))


def test_area_is_the_chance_that_a_true_one_beats_a_false_one_with_ties_halved():
    rng = np.random.default_rng(0)
    true = rng.random(200) < 0.3
    scores = rng.integers(0, 6, 200) + true
    wins = stats.mannwhitneyu(scores[true], scores[~true]).statistic
    assert Curve.of(scores, true).area == pytest.approx(wins / true.sum() / (~true).sum())


@pytest.mark.parametrize(("true", "rate"), [((1, 1, 0), 0), ((0, 1), 1), ((1, 1, 1, 0, 1, 0, 0, 0), 0.25)])
def test_equal_error_rate_of_rankings_worked_by_hand(true, rate):
    assert curve(*true).equal_error_rate == rate


def test_equal_scores_are_chance():
    tied = Curve.of(np.zeros(5), np.array([1, 1, 0, 0, 0], bool))
    assert (tied.area, tied.equal_error_rate) == (0.5, 0.5)


def test_curves_are_averaged_at_equal_false_rates():
    average = vertical_average([curve(1, 0), curve(1, 0, 1, 0)])
    assert_allclose(average.true_rates[[0, 49, 50, 100]], [0.75, 0.75, 1, 1])


def test_the_three_tasks_on_a_picture_worked_by_hand():
    picture = Ranked(
        np.array([5, 4, 3, 2, 1]), np.array([1, 0, 1, 1, 0], bool), np.array([3, 0, 9, 5, 1]) / 10
    )
    areas = [curves([picture], task)[0].area for task in (ANY, BEST, BEST_OF_TRUE)]
    assert areas == pytest.approx([4 / 6, 2 / 4, 1 / 2])


def test_a_picture_with_one_true_segment_is_left_out_of_the_third_task():
    picture = Ranked(np.array([2, 1]), np.array([True, False]), np.array([0.8, 0]))
    assert len(curves([picture], ANY)) == 1
    assert curves([picture], BEST_OF_TRUE) == []
    assert pooled_error([picture], BEST_OF_TRUE) is None


def test_the_pooled_curve_compares_scores_across_pictures():
    pictures = [Ranked(np.array([2, 1]) + shift, np.array([True, False]), np.ones(2)) for shift in (0, 10)]
    assert [one.area for one in curves(pictures, ANY)] == [1, 1]
    assert pooled_error(pictures, ANY) == 0.5


def test_selection_adds_the_most_useful_descriptor_until_none_helps():
    errors = {"a": 0.3, "b": 0.2, "c": 0.25, "ab": 0.1, "bc": 0.15, "abc": 0.1}
    assert select("abc", lambda some: errors["".join(sorted(some))]) == ["b", "a"]


def test_ignored_pixels_count_neither_for_nor_against():
    values = np.array([[1, 1, 1, 0, 255, 255, 0, 0]])
    outline = TrueMask(values == 1, values != 255)
    halves = np.array([[0, 0, 1, 1]], np.uint8)
    true, overlaps = outline.segments(Segmentation(halves, np.array([[0, 1]], np.uint8)))
    assert true.tolist() == [True, False, False]
    assert_allclose(overlaps, [3 / 4, 0, 3 / 6])
    assert outline.overlap(Image.new("L", (3, 3), 255)) == 3 / 6


def test_calibration_error_weighs_each_bin_by_its_results():
    claim = Claim(1, np.array([0.05, 0.05, 0.05, 1.0]), np.array([False, False, False, False]), None, 0)
    assert calibration_error([claim]) == pytest.approx(0.75 * 0.05 + 0.25 * 1)
