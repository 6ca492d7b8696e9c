import numpy as np
import pytest

from picsom.models.x86.product import multiply, pack

pytestmark = pytest.mark.usefixtures("x86")


def relative_errors(values, weight):
    """Each output's error, over the largest that a product of such a row and column can be."""
    values, weight = (np.ascontiguousarray(array, np.float32) for array in (values, weight))
    bias = np.linspace(-1, 1, weight.shape[1], dtype=np.float32)
    error = multiply(values, pack(weight, bias)) - (values.astype(float) @ weight + bias)
    return np.abs(error) / (np.outer(np.linalg.norm(values, axis=1), np.linalg.norm(weight, axis=0)) + 1e-3)


@pytest.mark.parametrize(
    ("rows", "inputs", "outputs"), [(8, 4, 32), (104, 64, 288), (8, 132, 64), (200, 1536, 96)]
)
def test_product_matches_floating_point(rows, inputs, outputs):
    random = np.random.default_rng(0)
    errors = relative_errors(random.normal(size=(rows, inputs)), random.normal(size=(inputs, outputs)))
    assert errors.max() < 0.15 / np.sqrt(inputs)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("pattern", [[1, 1, 1, 1], [1, 1, 0, 0], [0, 0, 1, -1], [1, 0, 0, 0]])
def test_sums_do_not_overflow_when_inputs_and_weights_are_parallel(pattern, sign):
    # From one large value to a span full of equal ones, which round up together.
    vectors = np.tri(128) * np.tile(pattern, 32)
    assert relative_errors(sign * vectors, vectors.T).max() < 0.06


def test_zero_rows_and_columns_give_the_bias():
    assert relative_errors(np.zeros((8, 8)), np.zeros((8, 32))).max() == 0
