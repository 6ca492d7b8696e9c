import numpy as np
import pytest

from picsom.relevance.review import acquisition
from picsom.relevance.review.acquisition import expected_gains
from picsom.relevance.review.cooccurrence import log_likelihood_ratios


def test_gain_is_what_knowing_one_answer_adds_to_the_simulated_f1(monkeypatch):
    monkeypatch.setattr(acquisition, "LEARNING", 0)
    monkeypatch.setattr(acquisition, "SIZE_PRIOR", 0)
    rng = np.random.default_rng(0)
    probabilities, members = rng.uniform(0.05, 0.95, 200), 30
    truths = rng.random((4000, 200)) < probabilities

    def f1(tagged):
        return np.mean(
            2 * (members + (tagged & truths).sum(1)) / (2 * members + tagged.sum(1) + truths.sum(1))
        )

    tagged = np.tile(probabilities >= 0.5, (4000, 1))
    simulated = [f1(np.where(np.arange(200) == asked, truths, tagged)) - f1(tagged) for asked in range(10)]
    gains = expected_gains(probabilities, np.ones(200), members, labels=1)
    assert gains[:10] == pytest.approx(simulated, rel=0.2)


def test_an_answer_is_worth_more_to_a_rare_keyword():
    probabilities, weights = np.full(20, 0.4), np.ones(20)
    assert (
        expected_gains(probabilities, weights, 5, 10)[0]
        > 2 * expected_gains(probabilities, weights, 500, 10)[0]
    )


def test_other_keywords_speak_for_or_against_and_their_absence_says_nothing():
    mare, zebra = 1, 2
    ratios = log_likelihood_ratios([{mare}] * 20 + [set()] * 20, [{mare}] * 3 + [{zebra}] * 10 + [set()])
    assert ratios[0] > 1
    assert ratios[3] < -1
    assert ratios[-1] == 0
