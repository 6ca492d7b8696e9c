import numpy as np

from picsom.models.quantisation import quantise


def test_no_pair_of_weights_can_saturate_sixteen_bits():
    weight = np.random.default_rng(0).standard_normal((64, 200), np.float32)
    weight[:, 0], weight[:, 1] = 1, 0
    integers, scales = quantise(weight)
    assert np.abs(integers.astype(int)).reshape(32, 2, 200).sum(axis=1).max() * 255 < 2**15
    assert (np.abs(integers * scales - weight) <= 0.501 * scales).all()
