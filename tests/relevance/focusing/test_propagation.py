import numpy as np
from numpy.testing import assert_allclose

from picsom.relevance.focusing.propagation import normalise, propagate

# Leaves 0 to 3; 4 joins 0 and 1, 5 joins 2 and 3, and 6 is the whole.
MERGES = [[0, 1], [2, 3], [4, 5]]


def propagated(relevance, counts):
    counts = np.array(counts)
    used = np.arange(7) < 2 * counts[:, None] - 1
    return propagate(normalise(np.array(relevance, float), used), counts, np.array([MERGES] * len(counts)))


def test_tree_worked_by_hand():
    # The mean is 4 and the best 8, so equation 10 gives 1, 1/2, -1, 1/4, 3/4, -1/2, -1.
    scores = propagated([[8, 6, 0, 5, 7, 2, 0]], [4])
    good_pair = 3 / 4 * (3 / 4 + 1 + 1 / 2)
    bad_pair = 1 / 2 * (-1 / 2 - 1)
    assert_allclose(scores[0], [1, 1 / 2, -1, 1 / 4, good_pair, bad_pair, -1 + bad_pair])


def test_relevant_composite_of_irrelevant_children_keeps_its_score():
    scores = propagated([[0, 0, 0, 0, 7, 0, 0]], [4])
    assert scores[0, 4] == 1
    assert scores.argmax() == 4


def test_composite_wins_a_tie_with_its_children():
    assert_allclose(propagated([[1, 1, 0, 0, 1, 0, 0]], [4])[0, [0, 1, 4]], [1, 1, 3])


def test_equal_scores_all_become_zero():
    assert not propagated([[0.1] * 7], [4]).any()


def test_small_trees_ignore_their_unused_slots():
    scores = propagated([[5, 99, 99, 99, 99, 99, 99], [3, 0, 3, 99, 99, 99, 99]], [1, 2])
    assert_allclose(scores, [[0] * 7, [1, -2, 2, 0, 0, 0, 0]])
