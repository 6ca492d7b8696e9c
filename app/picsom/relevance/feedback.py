"""What a query round is given and what it answers, whichever method ranks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.vocabulary import Vocabulary

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in fractions of the upright image."""
Objects = Literal["both", "images", "segments"]
Order = Literal["best", "doubtful"]


@dataclass(frozen=True)
class Probe:
    """One image in the library's spaces, whether or not it is in the library."""

    vectors: Mapping[SpaceKey, Floats]
    """Reduced vectors: (1, dimensions) in an image space, (n, dimensions) in a segment space."""
    areas: Floats
    """(n,): each leaf's share of the image."""


@dataclass(frozen=True)
class Region:
    """A marked part of an image, or the whole of an uploaded one."""

    relevant: bool
    image: Probe
    cover: Floats | None = None
    """(n,): the share of each leaf that lies in the box or the marked segment. None for a whole image."""
    crop: Probe | None = None
    """The box described as an image of its own, when the original could be read."""


@dataclass(frozen=True)
class Feedback:
    """All that the user has said in one query."""

    relevant: Ints
    """Rows marked as whole images: the examples first, then in the order of marking."""
    nonrelevant: Ints
    regions: Sequence[Region] = ()
    words: Floats | None = None
    """(phrases, dimensions): the text vectors of what is wanted."""
    unwanted: Floats | None = None
    vocabularies: Sequence[Vocabulary] = ()
    """Where a query has no words, its marks choose among these."""
    outcomes: Sequence[bool] = ()
    """Whether each mark on a result said yes, in the order of marking."""

    @property
    def names_a_subject(self) -> bool:
        return bool(len(self.relevant)) or self.words is not None or any(r.relevant for r in self.regions)


@dataclass(frozen=True)
class Request:
    allowed: Bools
    """(rows,): live, inside the query's filter and not shown before."""
    count: int = 20
    objects: Objects = "both"
    candidates: int | None = None
    """How many images to score, instead of the method's own choice. The library's size scans it all."""
    every_level: bool = False
    """The ``picsom`` method: score on all levels of each map, not only the bottom one."""
    order: Order = "best"
    """The ``refined`` method: "doubtful" gives first the images whose probability is nearest to one half."""
    at_least: float = 0.0
    """The ``refined`` method: leave out images with a lower probability."""
    page: int = 0
    """The ``refined`` method may explore at the end of the first so many results."""
    skipped: Ints = field(default_factory=lambda: np.zeros(0, np.intp))
    """Rows that were shown, and left unmarked."""


@dataclass(frozen=True)
class Remaining:
    """How many of the allowed images match, those in the ranking included."""

    expected: int
    low: int
    high: int
    """The true number is meant to lie from ``low`` to ``high`` four times out of five."""
    dry: bool
    """The best page that is left probably holds no match."""


@dataclass(frozen=True)
class Guess:
    words: str
    probability: float


@dataclass(frozen=True)
class Ranking:
    """The best allowed images, best first: ``count`` of them unless fewer are left."""

    rows: Ints
    scores: Floats
    nodes: Ints
    """The segment of each image that matched."""
    weights: Mapping[SpaceKey, float] = field(default_factory=dict)
    """Each space's share in the ranking."""
    probabilities: Floats | None = None
    """The chance that each image matches. None from ``picsom``, and before anything is relevant."""
    remaining: Remaining | None = None
    guesses: tuple[Guess, ...] = ()
    exploring: range = range(0)
    """The places of the rows that probe unseen parts of the map, rather than follow their scores."""


class Ranker(Protocol):
    def __call__(self, index: Index, feedback: Feedback, request: Request) -> Ranking: ...
