from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from painted_index import marks, paint_index
from picsom.relevance.index import SpaceKey
from picsom.relevance.rounds.refined import rank
from picsom.relevance.rounds.refined.detectors import Detectors
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.rounds.refined.hypotheses import MARK_PRECISION, SLOPE, MarginalLikelihood
from picsom.relevance.rounds.refined.training_set import TrainingSet
from picsom.relevance.vocabulary import Vocabulary, general_vocabulary


@pytest.fixture(scope="module")
def painted():
    return paint_index(600, ("dinov2", "siglip"))


def test_a_response_is_that_of_the_best_leaf_over_all_spaces_plus_that_of_the_image(painted):
    batch, random = (
        FeatureBatch.of_rows(painted.index, painted.index.spaces, np.arange(5)),
        np.random.default_rng(0),
    )
    weights = {key: random.normal(size=(32, 3)).astype(np.float32) for key in batch.vectors}
    plain = [
        max(
            sum(
                vectors[row, leaf if key.kind == "segments" else 0] @ weights[key][:, 2]
                for key, vectors in batch.vectors.items()
            )
            for leaf in range(painted.index.leaf_counts[row])
        )
        for row in range(5)
    ]
    assert Detectors.of(weights)(batch)[:, 2] == pytest.approx(plain, abs=1e-4)


def test_a_hypothesis_is_weighed_by_the_normal_density_of_the_marks(painted):
    likelihood = MarginalLikelihood.of(TrainingSet.of(painted.index, marks([0, 12], range(1, 6)), "both"))
    responses = np.random.default_rng(0).normal(size=(7, 2))
    covariance = np.linalg.inv(likelihood.precision) / MARK_PRECISION
    plain = [multivariate_normal(SLOPE * one, covariance).logpdf(likelihood.labels) for one in responses.T]
    assert np.diff(likelihood.log(responses)) == pytest.approx(np.diff(plain), abs=1e-3)


def test_the_word_that_the_relevant_pictures_share_is_guessed(painted):
    vectors = painted.prototypes / np.linalg.norm(painted.prototypes, axis=1, keepdims=True)
    vocabulary = Vocabulary.of([f"thing {number}" for number in range(len(vectors))], vectors / 20)
    feedback = marks([5, 17, 29, 41], range(5), vocabularies=[vocabulary])
    assert [guess.words for guess in rank(painted.index, feedback, painted.request()).guesses] == ["thing 5"]


def test_the_general_vocabulary_serves_no_other_network():
    assert general_vocabulary("another network") is None


@pytest.mark.parametrize("start", ["marks", "words"])
def test_pictures_that_wait_for_the_second_pass_are_found_like_the_others(painted, start):
    spaces = dict(painted.index.spaces)
    for key in (SpaceKey("siglip", kind) for kind in ("images", "segments")):
        spaces[key] = replace(spaces[key], codes=spaces[key].codes[:200], units=spaces[key].units[:200])
    feedback = marks([3, 15, 399], range(4, 12)) if start == "marks" else marks(words=painted.prototypes[3:4])
    ranking = rank(replace(painted.index, spaces=spaces), feedback, painted.request(feedback, count=47))
    assert np.mean(painted.things[ranking.rows] == 3) > 0.9


def test_before_any_mark_the_text_network_outweighs_the_other(painted):
    """Only its vectors say anything here. With equal kernel weights, half of a page matches."""
    noise = paint_index(600, noise=50).index.spaces
    index = paint_index(600, ("siglip",), noise=0.9).index
    index = replace(index, spaces=noise | index.spaces)
    pages = [
        rank(index, marks([row]), painted.request(marks([row]), candidates=600)).rows for row in range(12)
    ]
    assert np.mean(painted.things[pages] == np.arange(12)[:, None]) > 0.7
