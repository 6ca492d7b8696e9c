"""What goes into a query and what comes out."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from picsom.relevance.feedback import Box, Objects, Remaining
from picsom.storage.images import Filter

Method = Literal["refined", "picsom"]


@dataclass(frozen=True)
class Example:
    """A library image or an upload, whole or in part."""

    image: str | None = None
    upload: str | None = None
    box: Box | None = None
    node: int | None = None
    """A segment of a library image."""


@dataclass(frozen=True)
class Mark:
    image: str
    relevant: bool | None
    """None takes the mark back."""
    box: Box | None = None
    node: int | None = None


@dataclass(frozen=True)
class QueryOptions:
    method: Method = "refined"
    objects: Objects = "both"
    page_size: int = 20
    filter: Filter = field(default_factory=Filter)
    words: str | None = None
    keyword: str | None = None
    """Learn from the images that have this keyword, and look among those that lack it."""
    group_duplicates: bool = False
    descriptors: tuple[str, ...] | None = None
    """Rank with the spaces of these descriptors only."""
    candidates: int | None = None
    """How many images to score in a round, instead of the method's own choice."""
    every_level: bool = False
    """The ``picsom`` method: score on every level of each map, as the paper does."""


@dataclass(frozen=True)
class Result:
    image: str
    score: float
    probability: float | None
    node: int
    """The segment that matched."""
    width: int
    height: int
    duplicates: tuple[str, ...] = ()
    """Near-duplicates that it stands for."""


@dataclass(frozen=True)
class Round:
    query: str
    number: int
    """From 1."""
    kind: Literal["best", "doubtful", "accepted"]
    results: list[Result]
    weights: dict[str, float]
    """Each space's share in the ranking."""
    remaining: Remaining | None
    """How many matches there probably are in this round and beyond it."""


@dataclass(frozen=True)
class StandingMark:
    """A mark or an example that holds now."""

    image: str | None
    upload: str | None
    relevant: bool
    box: Box | None
    """The drawn box, or the one around the marked segment."""
    round: int
    """The round on show when it was made; 0 for an example."""


@dataclass(frozen=True)
class Query:
    id: str
    name: str
    updated: datetime
    """In UTC."""
    options: QueryOptions
    examples: list[StandingMark]
    marks: list[StandingMark]
    """The examples among them, unless they were taken back."""
    found: list[str]
    """The relevant images, in the order of finding."""
    found_per_round: list[int]
    current: Round
