import numpy as np
import pytest
from scipy.stats import hypergeom

from picsom.relevance.rounds.elusion import CONFIDENCE, SAMPLE_SIZE, match_interval, simple_random_sample


@pytest.mark.parametrize(("population", "sampled"), [(130, 100), (1000, 100), (5000, 300)])
def test_the_interval_holds_at_least_as_often_as_it_says_whatever_the_truth(population, sampled):
    hits = np.arange(41)
    low, high = np.transpose([match_interval(population, sampled, count) for count in hits])
    for matches in range(population * 20 // sampled):
        holds = (low <= matches) & (matches <= high)
        assert hypergeom.pmf(hits[holds], population, matches, sampled).sum() >= CONFIDENCE


def test_no_hit_in_a_hundred_bounds_the_share_at_three_in_a_hundred():
    assert match_interval(1_000_000, 100, 0) == (0, pytest.approx(1e6 * (1 - 0.05**0.01), rel=1e-3))


def test_a_sample_of_everything_leaves_no_doubt_but_for_what_was_not_judged():
    assert match_interval(60, 60, 7) == (7, 7)
    assert match_interval(60, 60, 7, unjudged=3) == (7, 10)
    assert match_interval(0, 0, 0) == (0, 0)


def test_each_image_of_the_population_is_as_likely_to_be_drawn():
    population = np.arange(800) % 2 == 0
    draws = np.array([simple_random_sample(population, f"query {number}") for number in range(400)])
    assert (draws.sum(1) == SAMPLE_SIZE).all()
    assert not draws[:, ~population].any()
    assert draws[:, population].mean(0) == pytest.approx(0.25, abs=0.09)
