"""What a keyword's name says: by its spelling, and by a linear probe on its text vector.

benchmarks/fitting/keyword_names.py writes the probe.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from picsom.arrays import Floats

PROBE = Path(__file__).with_name("name_probe.npy")
STUFF = (
    *("wall", "floor", "ground", "ceiling", "window", "door", "room", "table", "background"),
    *("street", "road", "building", "sky", "grass", "tree", "plant", "water", "snow", "sand"),
)
"""What is in most images without being tagged. These words claim parts for the background."""

_YEAR = re.compile(r"(?<![\w.])(18|19|20)\d\d(s|\b)")
_CREDIT = re.compile(r"©|\b(copyright|courtesy|(photo(graph)?s?|taken|shot) by)\b", re.IGNORECASE)
_BRANCH = re.compile(
    r"(event|occasion|place|location|year|date|photographer|creator)s?|countries|cities|when|where",
    re.IGNORECASE,
)


class Kinds(NamedTuple):
    """Probabilities, each (names,)."""

    context: Floats
    """An event, a date, a place, a credit or a note."""
    thing: Floats
    stuff: Floats
    arbitrary: Floats
    """A code, or a person's or pet's name."""

    @property
    def thing_not_stuff(self) -> Floats:
        return (self.thing / (self.thing + self.stuff)).astype(np.float32)


@dataclass(frozen=True)
class Names:
    paths: list[tuple[str, ...]]
    """Each keyword's levels, from the root."""
    vectors: Floats | None = None
    """(names, dimensions): the text vectors of their last levels, or zeros. None without a text space."""

    def kinds(self) -> Kinds | None:
        if self.vectors is None:
            return None
        return Kinds(*softmax(self.vectors @ _probe()[:-1] + _probe()[-1], axis=1).T)


def as_phrase(name: str) -> str:
    return name.replace("_", " ")


def has_year(path: tuple[str, ...]) -> bool:
    return bool(_YEAR.search(as_phrase(path[-1])))


def is_filed_as_context(path: tuple[str, ...]) -> bool:
    """A credit, a bare year, or anything under "Places", "Events" and the like."""
    return bool(
        (_BRANCH.fullmatch(path[0]) and len(path) > 1)
        or _CREDIT.search(path[-1])
        or _YEAR.fullmatch(path[-1])
    )


@cache
def _probe() -> Floats:
    return np.load(PROBE).astype(np.float32)
