"""Receiver operating characteristic curves (Viitaniemi and Laaksonen, sections 7.1 and 7.2)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from picsom.arrays import Bools, Floats

FALSE_RATES = np.arange(101) / 100
"""Where curves are read off to be averaged."""


class Curve(NamedTuple):
    false_rates: Floats
    true_rates: Floats

    @classmethod
    def of(cls, scores: Floats, true: Bools) -> "Curve":
        """Both kinds must be present. Equal scores make one slanted step, so their order has no say."""
        _, ranks = np.unique(-scores, return_inverse=True)
        false_rates, true_rates = (
            np.bincount(ranks + 1, kind).cumsum() / kind.sum() for kind in (~true, true)
        )
        return cls(false_rates, true_rates)

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.true_rates, self.false_rates))

    @property
    def equal_error_rate(self) -> float:
        """The share of false ones let in, where it equals the share of true ones missed."""
        return float(np.interp(1, self.false_rates + self.true_rates, self.false_rates))


def vertical_average(curves: Sequence[Curve]) -> Curve:
    """The mean true rate at each false rate. Where a curve rises straight up, its top counts."""
    return Curve(FALSE_RATES, np.mean([np.interp(FALSE_RATES, *curve) for curve in curves], axis=0))
