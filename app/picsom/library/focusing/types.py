"""What goes into focusing and what comes out."""

from dataclasses import dataclass
from typing import Literal

from picsom.library.queries.types import Method
from picsom.relevance.focusing import Mask as Mask
from picsom.storage.images import Filter

FEW_IMAGES = 5
"""With fewer images than this, a keyword's focus is little more than a guess."""


@dataclass(frozen=True)
class FocusOptions:
    """All but ``method`` are settings of the ``picsom`` method."""

    method: Method = "refined"
    background: Filter | None = None
    """The images to set against the keyword's, instead of the rest of the library."""
    background_weight: float | None = None
    """The paper's λ, on raw counts. None suits it to the sizes of the two sets."""
    descriptors: tuple[str, ...] | None = None
    propagate: bool = True


DEFAULTS = FocusOptions()
FocusOrder = Literal["best", "doubtful"]


@dataclass(frozen=True)
class Visibility:
    """Whether a keyword names something that can be seen, unlike a year or a photographer."""

    visible: bool
    reason: str
    overruled: bool
    """The user said so."""


@dataclass(frozen=True)
class ScoredSegment:
    node: int
    score: float


@dataclass(frozen=True)
class Verdict:
    node: int
    accepted: bool


@dataclass(frozen=True)
class Focused:
    image: str
    width: int
    height: int
    score: float
    """Compares between the keyword's images."""
    confidence: float
    """From 0 to 1: the overlap that the leaves are expected to have with the truth."""
    segments: list[ScoredSegment]
    """Best first."""
    leaves: list[int]
    """Where the keyword is, as values of the label map."""
    verdicts: list[Verdict]
