import numpy as np
import pytest

from picsom.relevance.reduction import Recipe, Reduction, unit


@pytest.fixture
def sample():
    return (5 + np.random.default_rng(0).normal(size=(2000, 6)) * [4, 2, 1, 1, 0.5, 0.01]).astype(np.float32)


def test_a_reduction_keeps_the_strong_directions_at_a_typical_length_of_one(sample):
    reduction = Reduction.fit(sample, Recipe(dimensions=5))
    reduced = reduction.apply(sample)
    assert (reduced**2).sum(1).mean() == pytest.approx(1, abs=0.01)
    assert reduction.restore(reduced) == pytest.approx(sample, abs=0.05)


def test_full_whitening_gives_every_direction_the_same_spread(sample):
    spreads = Reduction.fit(sample, Recipe(dimensions=4, whitening=0.5)).apply(sample).std(0)
    assert spreads == pytest.approx([0.5] * 4, abs=0.01)


def test_codes_are_within_half_a_step(sample):
    reduction = Reduction.fit(sample, Recipe(unit_length=True))
    reduced = reduction.apply(sample)
    assert (abs(reduction.decode(reduction.encode(reduced)) - reduced) <= 0.501 * reduction.steps).all()


def test_a_direction_ranks_reduced_vectors_as_its_vector_ranks_the_originals(sample):
    reduction, vector = Reduction.fit(sample, Recipe(whitening=0.25)), unit(np.arange(6.0))
    products = reduction.apply(sample) @ reduction.direction(vector)
    assert np.corrcoef(products, sample @ vector)[0, 1] > 0.9999


def test_identical_vectors_reduce_to_finite_values():
    reduction = Reduction.fit(np.ones((3, 4), np.float32), Recipe(whitening=0.5, unit_length=True))
    assert np.isfinite(reduction.apply(np.eye(4))).all()


def test_four_bit_codes_take_half_the_bytes_and_round_to_the_nearest_step():
    sample = np.random.default_rng(0).uniform(-1, 1, (500, 3, 16)).astype(np.float32)
    reduction = Reduction.fit(sample[:, 0], Recipe(dimensions=12, bits=4))
    reduced = reduction.apply(sample).clip(-7 * reduction.steps, 7 * reduction.steps)
    codes = reduction.encode(reduced)
    assert (codes.shape, codes.dtype) == ((500, 3, 6), np.int8)
    assert (abs(reduction.decode(codes) - reduced) <= 0.501 * reduction.steps).all()
    assert not reduction.decode(np.zeros(6, np.int8)).any()
