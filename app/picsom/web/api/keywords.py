"""Keywords. Their names go in bodies and query strings, since a name may hold any character."""

from fastapi import APIRouter

from picsom.library import Edit, KeywordInfo, Page
from picsom.web.api.parameters import DEFAULT_LIMIT, Body, Limit, Number, OpenLibrary, Text

router = APIRouter(prefix="/keywords", tags=["Keywords"])


class Addition(Body):
    keyword: Text
    images: list[str]


class Removal(Body):
    keyword: Text
    images: list[str] | None


class Renaming(Body):
    keyword: Text
    name: Text


@router.get("")
def list_keywords(
    library: OpenLibrary, limit: Limit = DEFAULT_LIMIT, offset: Number = 0
) -> Page[KeywordInfo]:
    """The commonest first."""
    return library.keywords.listing(limit, offset)


@router.post("/add")
def add_keyword(library: OpenLibrary, body: Addition) -> Edit:
    return library.keywords.add(body.keyword, body.images)


@router.post("/remove")
def remove_keyword(library: OpenLibrary, body: Removal) -> Edit:
    """Take it off these images, or off all if `images` is null. It is not suggested for them again."""
    return library.keywords.remove(body.keyword, body.images)


@router.post("/rename", status_code=204)
def rename_keyword(library: OpenLibrary, body: Renaming) -> None:
    """If `name` is taken, the two are merged."""
    library.keywords.rename(body.keyword, body.name)


@router.delete("/edits/{edit}", status_code=204)
def undo_edit(library: OpenLibrary, edit: Number) -> None:
    """Undo one of the latest hundred additions and removals."""
    library.keywords.undo(edit)
