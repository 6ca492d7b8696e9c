"""Words with their text vectors, among which a query's marks can guess what is being sought."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.reduction import Reduction

GENERAL = Path(__file__).with_name("vocabulary.npz")
"""Common nouns of WordNet, reduced. benchmarks/fitting/vocabulary.py makes it."""
CENTRING = 0.8


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words' text vectors are ``coordinates @ basis``."""

    words: Sequence[str]
    coordinates: Floats
    basis: Floats
    centre: Floats | float = 0.0
    """What is taken off a text's vector before searching: the part that says only that it is some noun."""

    @classmethod
    def of(cls, words: Sequence[str], vectors: Floats, centre: Floats | float = 0.0) -> "Vocabulary":
        return cls(words, vectors, np.eye(vectors.shape[1], dtype=np.float32), centre)


@cache
def general_vocabulary(network: str) -> Vocabulary | None:
    """None unless its vectors are those of this network, which is named with its revision."""
    with np.load(GENERAL) as saved:
        if saved["network"] != network:
            return None
        mean, basis, steps = (saved[name].astype(np.float32) for name in ("mean", "basis", "steps"))
        reduction = Reduction(mean, basis, steps, unit_length=False, bits=4)
        coordinates = np.pad(reduction.decode(saved["codes"]), ((0, 0), (0, 1)), constant_values=1)
        axes = reduction.restore(np.eye(len(steps), dtype=np.float32)) - mean
        return Vocabulary(saved["words"].tolist(), coordinates, np.vstack([axes, mean]), CENTRING * mean)
