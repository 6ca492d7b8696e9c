"""The learner's fitted constants. benchmarks/fitting/hyperparameters.py fits them again."""

import json
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class Hyperparameters:
    kernel_weights: dict[str, float]
    """By the kernel's name. Kernels of one name share its weight."""
    amplitudes: dict[str, float]
    """What one standard deviation of each term of the prior mean adds to a score."""
    noise: float
    """The variance of a mark about the true value. Being large, it lets no single mark decide."""
    attention_gain: float
    """The factor on the attention kernel's weight where words, or a very small box, say what is meant."""


FITTED = Hyperparameters(**json.loads(FILE.read_text()))
