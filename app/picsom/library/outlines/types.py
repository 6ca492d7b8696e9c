"""What goes into mending and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from picsom.files.shapes import Instance
from picsom.library.focusing.types import Focused, Visibility
from picsom.relevance.feedback import Box
from picsom.storage.history import Change
from picsom.storage.outlines import StoredState

OutlineState = Literal["guessed", StoredState]
Point = tuple[float, float]
"""x and y, as fractions of the upright image."""
Prompt = Box | Point
"""Says which object is meant."""


@dataclass(frozen=True)
class Outline:
    """A keyword's objects in one image."""

    image: str
    state: OutlineState
    objects: list[Instance]
    version: str = ""
    """Given back as ``shown``, it makes an edit act on these very pixels. Guesses from ``many`` have none."""


@dataclass(frozen=True)
class Stroke:
    """Of the brush, or of the eraser."""

    points: Sequence[Point]
    radius: float
    """As a fraction of the image's longer side."""
    erase: bool = False


@dataclass(frozen=True)
class Mended:
    change: Change | None
    outlines: list[Outline]


@dataclass(frozen=True)
class FocusedOutline(Focused):
    state: OutlineState


@dataclass(frozen=True)
class OutlineSummary:
    images: int
    approved: int
    corrected: int
    """Images whose corrections ``clear`` would take back."""
    visibility: Visibility
