"""The competition's constants. benchmarks/fitting/focusing.py fits them, starting from those in the file."""

import json
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class ClaimWeights:
    """The coefficients of ``competition.claims``."""

    appearance: float
    appearance_floor: float
    text: float
    text_in_doubt: float
    """Added to ``text`` in proportion to ``Models.doubts``."""
    border: float
    outscored_by_rival: float
    outscored_by_stuff: float
    small_text: float
    small_background: float
    background: float
    foreground: float
    stuff: float
    rival: float


COARSE, FINE = (ClaimWeights(**json.loads(FILE.read_text())[stage]) for stage in ("coarse", "fine"))
"""For leaves and for keywords without a telling name; and for superpixels, with such a name."""
