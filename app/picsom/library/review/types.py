"""What goes into a review and what comes out."""

from dataclasses import dataclass, field

from picsom.library.listing import Page
from picsom.storage.history import Change
from picsom.storage.images import Filter


@dataclass(frozen=True)
class Scope:
    """What to review. By default all keywords, on all images."""

    keyword: str | None = None
    new: bool = False
    """Only the images that have arrived since the last review."""
    filter: Filter = field(default_factory=Filter)


@dataclass(frozen=True)
class Suggestion:
    """An image that may have a keyword, on which nothing has been said."""

    image: str
    keyword: str
    probability: float
    node: int
    """The segment that speaks for it."""
    width: int
    height: int


@dataclass(frozen=True)
class Likely(Page[Suggestion]):
    digest: str
    """Names the whole set, so that exactly this one can be accepted."""


@dataclass(frozen=True)
class Answered:
    change: Change | None
    answers: list[bool | None]
    """What now holds for each of the pairs."""


@dataclass(frozen=True)
class Outlook:
    keyword: str
    likely: int
    """The undecided images with a probability of a half or more."""
    precision: float | None
    """The share of those that are expected to be right."""


@dataclass(frozen=True)
class Outlooks:
    items: list[Outlook]
    pending: int
    """Keywords that have not been estimated since they last changed."""
