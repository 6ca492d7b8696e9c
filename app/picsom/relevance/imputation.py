"""Stand in for the vectors that a later pass has not yet made.

Zeros would put those images behind all others, however well they match in the spaces that they have.
So each gets the vectors that a ridge regression expects from one of those spaces.
"""

from weakref import WeakKeyDictionary

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.index import Index, Space, SpaceKey
from picsom.relevance.sampling import spread

IMAGES = 512
RIDGE = 0.3

_regressions: WeakKeyDictionary[Space, tuple[SpaceKey, Floats]] = WeakKeyDictionary()


def ridge_regression(inputs: Floats, targets: Floats, ridge: float) -> Floats:
    """(XᵀX + λI)⁻¹ XᵀY, with λ as ``ridge`` times the mean of the diagonal of XᵀX."""
    scatter = inputs.T @ inputs
    scatter[np.diag_indices_from(scatter)] += ridge * scatter.diagonal().mean() + 1e-6
    return np.linalg.solve(scatter, inputs.T @ targets)


def complete_vectors(index: Index, key: SpaceKey, rows: Ints) -> Floats:
    """As ``Space.vectors``, with estimates in the rows that the space lacks."""
    space = index.spaces[key]
    vectors, lacking = space.vectors(rows), ~space.has(rows)
    full = [other for other, one in index.spaces_of(key.kind).items() if one.filled == len(index)]
    if lacking.any() and full:
        if space not in _regressions or _regressions[space][0] != full[0]:
            known = spread(space.filled, IMAGES)
            used = index.is_object(key, known)
            pairs = index.spaces[full[0]].vectors(known)[used], space.vectors(known)[used]
            _regressions[space] = full[0], ridge_regression(*pairs, RIDGE)
        source, coefficients = _regressions[space]
        vectors[lacking] = index.spaces[source].vectors(rows[lacking]) @ coefficients
    return vectors
