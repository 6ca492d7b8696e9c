"""Queries, their rounds, and uploaded examples."""

from typing import Annotated

import fastapi
from fastapi import APIRouter, Response, UploadFile

from picsom.library import Change, Changed, ImageInfo, Library, Page, Query, Result, Round
from picsom.library.listing import page_of
from picsom.library.queries.recall import Recall
from picsom.limits import MAX_PAGE_SIZE
from picsom.web.api.parameters import DEFAULT_LIMIT, Limit, Number, OpenLibrary
from picsom.web.api.query_models import (
    Acceptance,
    Answer,
    AnswerWithState,
    ChangedQuery,
    Examples,
    Marks,
    NewQuery,
    Probability,
    QueryChange,
    RoundRequest,
    Saving,
    Upload,
)
from picsom.web.api.responses import Jpeg

router = APIRouter(tags=["Queries"])

Unseen = Annotated[tuple[str, ...], fastapi.Query(max_length=MAX_PAGE_SIZE)]


def _with_state(library: Library, answer: Round) -> AnswerWithState:
    return AnswerWithState(**vars(answer), id=answer.query, state=library.queries.get(answer.query))


def _changed(library: Library, query: str, change: Change | None) -> ChangedQuery:
    return ChangedQuery(**vars(library.queries.get(query)), change=change)


@router.post("/queries", status_code=201)
def start_query(library: OpenLibrary, response: Response, body: NewQuery | None = None) -> Answer:
    """The first round, best first. An example's `box` is in fractions of the upright picture."""
    body = body or NewQuery()
    first = library.queries.start(body.examples, body.as_options(), body.name)
    response.headers["Location"] = f"queries/{first.query}"
    return Answer.of(first)


@router.post("/queries/{query}/rounds")
def next_round(library: OpenLibrary, query: str, body: RoundRequest) -> AnswerWithState:
    """Store the marks and rank again. No result has been shown before."""
    choices = body.model_dump(include={"after", "doubtful", "check", "reject_rest", "unseen"})
    return _with_state(library, library.queries.next_round(query, body.as_marks(), **choices))


@router.get("/queries/{query}/preview")
def preview_round(library: OpenLibrary, query: str, reject_rest: bool = False, unseen: Unseen = ()) -> Answer:
    """What the next round would be with the marks stored so far. That round is then ranked already."""
    return Answer.of(library.queries.preview(query, reject_rest=reject_rest, unseen=unseen))


@router.get("/queries/{query}/rounds/{number}")
def get_round(library: OpenLibrary, query: str, number: Number) -> Answer:
    """A round as it was shown. The first is 1."""
    return Answer.of(library.queries.round(query, number))


@router.delete("/queries/{query}/rounds/{number}")
def undo_round(library: OpenLibrary, query: str, number: Number) -> AnswerWithState:
    """Drop this round with the marks on its results, if it is the latest. Answers the round then current."""
    return _with_state(library, library.queries.undo_round(query, after=number))


@router.post("/queries/{query}/marks")
def store_marks(library: OpenLibrary, query: str, body: Marks) -> ChangedQuery:
    """Store marks without ranking again. A `relevant` of null takes a mark back."""
    return _changed(library, query, library.queries.mark(query, body.as_marks()))


@router.post("/queries/{query}/examples")
def add_examples(library: OpenLibrary, query: str, body: Examples) -> ChangedQuery:
    """They count from the next round on."""
    return _changed(library, query, library.queries.add_examples(query, body.examples))


@router.get("/queries/{query}/found")
def list_found(
    library: OpenLibrary, query: str, limit: Limit = DEFAULT_LIMIT, offset: Number = 0
) -> Page[ImageInfo]:
    """The relevant images, in the order of finding."""
    found = page_of(library.queries.get(query).found, limit, offset)
    return Page(found.total, library.images.get_many(found.items))


@router.get("/queries/{query}/likely")
def list_likely(
    library: OpenLibrary,
    query: str,
    at_least: Probability = 0.5,
    limit: Limit = DEFAULT_LIMIT,
    offset: Number = 0,
) -> Page[Result]:
    """The unmarked images that match with at least this probability."""
    return page_of(library.queries.likely(query, at_least).results, limit, offset)


@router.post("/queries/{query}/accept")
def accept_likely(library: OpenLibrary, query: str, body: Acceptance) -> AnswerWithState:
    """Mark the likely images relevant, as one round that can be undone."""
    return _with_state(library, library.queries.accept(query, body.at_least, body.images))


@router.post("/queries/{query}/save")
def save_query(library: OpenLibrary, query: str, body: Saving) -> ChangedQuery:
    """Put a keyword on what was found, and take it off the images in `take_off`."""
    return _changed(library, query, library.queries.save(query, body.keyword, body.images, body.take_off))


@router.get("/queries/{query}/recall")
def get_recall(library: OpenLibrary, query: str) -> Recall | None:
    """What the latest check for misses says of the share found; null before any."""
    return library.queries.recall(query)


@router.get("/queries")
def list_queries(library: OpenLibrary, limit: Limit = DEFAULT_LIMIT, offset: Number = 0) -> Page[Query]:
    """The most recently used first."""
    return library.queries.listing(limit, offset)


@router.get("/queries/{query}")
def get_query(library: OpenLibrary, query: str) -> Query:
    return library.queries.get(query)


@router.patch("/queries/{query}")
def change_query(library: OpenLibrary, query: str, body: QueryChange) -> ChangedQuery:
    options = body.options.as_options() if body.options else None
    return _changed(library, query, library.queries.change(query, name=body.name, options=options))


@router.delete("/queries/{query}")
def delete_query(library: OpenLibrary, query: str) -> Changed:
    return Changed(library.queries.delete(query))


@router.post("/uploads", status_code=201)
def upload_picture(library: OpenLibrary, file: UploadFile) -> Upload:
    """Keep a picture from outside the library, to name in an example's `upload`."""
    return Upload(library.queries.upload(file.file.read()))


@router.get("/uploads/{upload}", response_class=Jpeg)
def get_upload(library: OpenLibrary, upload: str) -> Jpeg:
    return Jpeg(library.queries.uploaded(upload))
