import numpy as np

from picsom.models.embedding import pool

TOKENS = np.random.default_rng(0).standard_normal((3, 5, 4), np.float32)


def test_a_region_gets_the_mean_of_the_tokens_under_its_pixels():
    labels = np.random.default_rng(1).integers(0, 200, (60, 100)).astype(np.uint8)
    by_pixel = TOKENS.repeat(20, axis=0).repeat(20, axis=1)
    expected = [by_pixel[labels == label].mean(axis=0) for label in range(200)]
    np.testing.assert_allclose(pool(TOKENS, labels, 200), expected, atol=1e-5)


def test_a_single_pixel_gets_its_patch_and_an_unused_label_zeros():
    labels = np.zeros((31, 47), np.uint8)
    labels[-1, 0] = 1
    np.testing.assert_array_equal(pool(TOKENS, labels, 3)[1:], [TOKENS[-1, 0], np.zeros(4)])
