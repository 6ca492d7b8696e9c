import numpy as np
import pytest
from scipy.special import erf, softmax

from picsom.models.transformer import Norm
from picsom.models.x86.layers import attend, gelu, normalise

pytestmark = pytest.mark.usefixtures("x86")


def test_normalise_matches_numpy():
    tokens = np.random.default_rng(0).normal(3, 10, (6, 384)).astype(np.float32)
    norm = Norm(tokens[0], tokens[1])
    np.testing.assert_allclose(normalise(tokens, *norm), norm(tokens), atol=1e-4)


def test_gelu_matches_the_error_function_far_into_both_tails():
    x = np.concatenate([np.linspace(-8, 8, 1001), [-1e4, -300, 300]]).astype(np.float32)[None]
    np.testing.assert_allclose(gelu(x.copy()), x * (1 + erf(x / np.sqrt(2))) / 2, atol=1e-3)


@pytest.mark.parametrize(("count", "rows"), [(1, 8), (32, 32), (141, 144)])
def test_attention_matches_numpy_and_ignores_padding(count, rows):
    random = np.random.default_rng(0)
    projections = random.standard_normal((rows, 3 * 128), np.float32)
    projections[:, 128:] += random.normal(0, 20, 256).astype(np.float32)
    projections[count:] = 1000
    queries, keys, values = projections[:count].reshape(count, 3, 2, 64).transpose(1, 2, 0, 3)
    expected = softmax(queries @ keys.swapaxes(1, 2) / 8, axis=-1) @ values
    np.testing.assert_allclose(attend(projections, count)[:count], np.hstack(expected), atol=0.06)
