"""Queries, their rounds, and uploaded examples."""

from fastapi import APIRouter, Response, UploadFile

from picsom.library import ImageInfo, Page, Query, Result
from picsom.library.listing import page_of
from picsom.web.api.parameters import DEFAULT_LIMIT, Limit, Number, OpenLibrary
from picsom.web.api.query_models import (
    Acceptance,
    Answer,
    Examples,
    Marks,
    NewQuery,
    Probability,
    QueryChange,
    RoundRequest,
    Upload,
)
from picsom.web.api.responses import Jpeg

router = APIRouter(tags=["Queries"])


@router.post("/queries", status_code=201)
def start_query(library: OpenLibrary, response: Response, body: NewQuery | None = None) -> Answer:
    """The first round, best first. An example's `box` is in fractions of the upright picture."""
    body = body or NewQuery()
    first = library.queries.start(body.examples, body.as_options(), body.name)
    response.headers["Location"] = f"queries/{first.query}"
    return Answer.of(first)


@router.post("/queries/{query}/rounds")
def next_round(library: OpenLibrary, query: str, body: RoundRequest) -> Answer:
    """Store the marks and rank again. No result has been shown before."""
    return Answer.of(
        library.queries.next_round(
            query, body.as_marks(), after=body.after, doubtful=body.doubtful, reject_rest=body.reject_rest
        )
    )


@router.get("/queries/{query}/preview")
def preview_round(library: OpenLibrary, query: str, reject_rest: bool = False) -> Answer:
    """What the next round would be with the marks stored so far. That round is then ranked already."""
    return Answer.of(library.queries.preview(query, reject_rest=reject_rest))


@router.get("/queries/{query}/rounds/{number}")
def get_round(library: OpenLibrary, query: str, number: Number) -> Answer:
    """A round as it was shown. The first is 1."""
    return Answer.of(library.queries.round(query, number))


@router.delete("/queries/{query}/rounds/{number}")
def undo_round(library: OpenLibrary, query: str, number: Number) -> Answer:
    """Drop this round with its marks, if it is the latest. Answers the round that is then current."""
    return Answer.of(library.queries.undo_round(query, after=number))


@router.post("/queries/{query}/marks", status_code=204)
def store_marks(library: OpenLibrary, query: str, body: Marks) -> None:
    """Store marks without ranking again. A `relevant` of null takes a mark back."""
    library.queries.mark(query, body.as_marks())


@router.post("/queries/{query}/examples", status_code=204)
def add_examples(library: OpenLibrary, query: str, body: Examples) -> None:
    """They count from the next round on."""
    library.queries.add_examples(query, body.examples)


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
def accept_likely(library: OpenLibrary, query: str, body: Acceptance) -> Answer:
    """Mark the likely images relevant, as one round that can be undone."""
    return Answer.of(library.queries.accept(query, body.at_least))


@router.get("/queries")
def list_queries(library: OpenLibrary, limit: Limit = DEFAULT_LIMIT, offset: Number = 0) -> Page[Query]:
    """The most recently used first."""
    return library.queries.listing(limit, offset)


@router.get("/queries/{query}")
def get_query(library: OpenLibrary, query: str) -> Query:
    return library.queries.get(query)


@router.patch("/queries/{query}", status_code=204)
def change_query(library: OpenLibrary, query: str, body: QueryChange) -> None:
    library.queries.change(query, name=body.name, options=body.options.as_options() if body.options else None)


@router.delete("/queries/{query}", status_code=204)
def delete_query(library: OpenLibrary, query: str) -> None:
    library.queries.delete(query)


@router.post("/uploads", status_code=201)
def upload_picture(library: OpenLibrary, file: UploadFile) -> Upload:
    """Keep a picture from outside the library, to name in an example's `upload`."""
    return Upload(library.queries.upload(file.file.read()))


@router.get("/uploads/{upload}", response_class=Jpeg)
def get_upload(library: OpenLibrary, upload: str) -> Jpeg:
    return Jpeg(library.queries.uploaded(upload))
