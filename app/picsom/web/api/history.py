"""The history of changes."""

from typing import Annotated

from fastapi import APIRouter, Header

from picsom.library import Change, Page, Reversal
from picsom.library.history import History
from picsom.web.api.parameters import DEFAULT_LIMIT, Limit, Number, OpenLibrary, Text

router = APIRouter(prefix="/history", tags=["History"])

Author = Annotated[str | None, Header(alias="PicSOM-Author", max_length=64, include_in_schema=False)]


# A coroutine, so that it runs in the request's own context, which the route's thread then inherits.
async def sign(author: Author = None) -> None:
    History.sign(author)


@router.get("")
def list_changes(
    library: OpenLibrary, limit: Limit = DEFAULT_LIMIT, offset: Number = 0, in_queries: bool = True
) -> Page[Change]:
    """The newest first. Without `in_queries`, marks and rounds are left out."""
    return library.history.listing(limit, offset, in_queries=in_queries)


@router.post("/undo")
def undo_change(library: OpenLibrary, change: Number | None = None, query: Text | None = None) -> Reversal:
    """Undo a `change`, which must be the `query`'s if one is named. What has been changed since is left.

    With no `change`, it is the latest that was sent with the same `PicSOM-Author` header and still stands:
    in that `query`, or outside all queries.
    """
    return library.history.undo(change, query)


@router.post("/redo")
def redo_change(library: OpenLibrary, change: Number, query: Text | None = None) -> Reversal:
    """Make again a `change` that has been undone."""
    return library.history.redo(change, query)
