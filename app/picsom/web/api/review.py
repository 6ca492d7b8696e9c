"""The review queue. While the user answers, changed keywords are estimated in the background."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from picsom.errors import InputError
from picsom.library import Answered, Changed, Edit, Likely, Outlooks, Scope, Suggestion
from picsom.limits import MAX_LIST_ITEMS, MAX_MARKS
from picsom.web.api.parameters import DEFAULT_LIMIT, Body, Limit, Number, OpenLibrary, Text
from picsom.web.api.query_models import Probability

router = APIRouter(prefix="/review", tags=["Review"])

Texts = Annotated[tuple[Text, ...], Query(max_length=MAX_LIST_ITEMS)]


class Pair(Body):
    image: str
    keyword: Text


Pairs = Annotated[tuple[Pair, ...], Field(max_length=MAX_MARKS)]


class ReviewAnswers(Body):
    accepted: Pairs = ()
    rejected: Pairs = ()
    withdrawn: Pairs = Field(default=(), description="Answers to take back.")


class LikelySet(Body):
    keyword: Text | None = None
    new: bool | None = None
    at_least: Probability = 0.5
    digest: Text | None = Field(default=None, description="From the list: refuse if it has changed since.")


@dataclass(frozen=True)
class Questions:
    items: list[Suggestion]


@dataclass(frozen=True)
class Arrivals:
    images: int


async def _scope(keyword: Text | None = None, new: bool = False) -> Scope:
    return Scope(keyword, new)


Scoped = Annotated[Scope, Depends(_scope)]


@router.get("")
def list_questions(library: OpenLibrary, scope: Scoped, limit: Limit = 20) -> Questions:
    """The undecided pairs most worth asking about, those of one keyword together."""
    questions = library.review.questions(limit, scope)
    library.review.keep_prepared(scope)
    return Questions(questions)


@router.post("")
def answer_questions(library: OpenLibrary, body: ReviewAnswers) -> Answered:
    """Store the answers, as one change."""
    sides = {True: body.accepted, False: body.rejected, None: body.withdrawn}
    return library.review.answer([(one.image, one.keyword, said) for said in sides for one in sides[said]])


@router.get("/answers")
def get_answers(library: OpenLibrary, image: Texts = (), keyword: Texts = ()) -> list[bool | None]:
    """What holds for each `image` and the `keyword` in the same place; null while it is undecided."""
    if len(image) != len(keyword):
        raise InputError("Name as many keywords as images.")
    return library.review.answers(list(zip(image, keyword, strict=True)))


@router.get("/likely")
def list_likely_tags(
    library: OpenLibrary,
    scope: Scoped,
    at_least: Probability = 0.5,
    limit: Limit = DEFAULT_LIMIT,
    offset: Number = 0,
) -> Likely:
    """The undecided pairs at or above a probability, for one keyword or for all."""
    return library.review.likely(scope, at_least, limit, offset)


@router.post("/accept")
def accept_likely_tags(library: OpenLibrary, body: LikelySet) -> Edit:
    """Tag the likely pairs, as one change. The tags stay marked as a model's."""
    return library.review.accept(Scope(body.keyword, bool(body.new)), body.at_least, body.digest)


@router.get("/keywords")
def list_outlooks(library: OpenLibrary) -> Outlooks:
    """How many more images each keyword probably has. Ask again while some are `pending`."""
    library.review.keep_prepared()
    return library.review.outlooks()


@router.get("/arrivals")
def count_arrivals(library: OpenLibrary) -> Arrivals:
    """How many images have arrived since the last review."""
    return Arrivals(library.review.arrivals())


@router.delete("/arrivals")
def finish_arrivals(library: OpenLibrary) -> Changed:
    """No image counts as new any more."""
    return library.review.finish_arrivals()
