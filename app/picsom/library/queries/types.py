"""What goes into a query and what comes out."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from picsom.library.notebook import ShownAsImages
from picsom.relevance.feedback import Box, Guess, Objects, Remaining
from picsom.storage.history import Change
from picsom.storage.images import Filter

Method = Literal["refined", "picsom"]
RoundKind = Literal["best", "doubtful", "accepted", "check"]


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
    words: str | tuple[str, ...] | None = None
    """A phrase, or several. Images that fit them all come first."""
    keyword: str | None = None
    """Learn from the images that have this keyword, and look among those that lack it."""
    group_duplicates: bool = False
    descriptors: tuple[str, ...] | None = None
    """Rank with the spaces of these descriptors only."""
    candidates: int | None = None
    """How many images to score in a round, instead of the method's own choice."""
    every_level: bool = False
    """The ``picsom`` method: score on every level of each map, as the paper does."""
    unwanted: tuple[str, ...] = ()
    """Phrases for what is not wanted. Images that fit one move down."""

    @property
    def phrases(self) -> tuple[str, ...]:
        return (self.words,) if isinstance(self.words, str) and self.words else tuple(self.words or ())


@dataclass(frozen=True)
class Result(ShownAsImages):
    image: str
    score: float
    probability: float | None
    node: int
    """The segment that matched."""
    width: int
    height: int
    duplicates: tuple[str, ...] = ()
    """Near-duplicates that it stands for."""
    exploring: bool = False
    """Shown to probe a part of the map that the query has not seen, rather than for its score."""


@dataclass(frozen=True)
class SamplingFrame:
    """What a check for misses drew from."""

    population: int
    """The images that had not been shown."""
    tagged: int
    """Those that had the query's keyword already, and so count as found."""


@dataclass(frozen=True)
class Round(ShownAsImages):
    query: str
    number: int
    """From 1."""
    kind: RoundKind
    results: list[Result]
    weights: dict[str, float]
    """Each space's share in the ranking."""
    remaining: Remaining | None
    """How many matches there probably are in this round and beyond it."""
    guesses: tuple[Guess, ...] = ()
    """Words that would explain the marks, best first."""
    frame: SamplingFrame | None = None
    """Of a check for misses."""
    change: Change | None = field(default=None, compare=False)
    """In the answer to the call that made this round the current one."""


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
    rejected: list[str] = field(default_factory=list)
    """The images that have a no on the whole."""
    saved_as: str | None = None
    """The keyword under which it was last saved."""
    taken_out: list[str] = field(default_factory=list)
    """The images that were saved so and still have that keyword, but are no longer found."""
