"""Means over queries or images, and how far they can be trusted."""

from collections.abc import Sequence

import numpy as np

from picsom.arrays import Floats


def mean(values: Sequence[float] | Floats) -> float | None:
    return float(np.mean(values)) if len(values) else None


def standard_error(values: Sequence[float] | Floats) -> float | None:
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None
