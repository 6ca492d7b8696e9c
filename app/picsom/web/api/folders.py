"""The state of the library and of its folders."""

from fastapi import APIRouter

from picsom.library import FolderInfo, Page, Plan, Problem, Status, Subfolder
from picsom.library.listing import page_of
from picsom.web.api.parameters import DEFAULT_LIMIT, Limit, Number, OpenLibrary, Text

router = APIRouter(tags=["Library"])


@router.get("/status")
def get_status(library: OpenLibrary) -> Status:
    """`ready` is true once queries can be answered; `progress` is null while nothing is being indexed."""
    return library.status()


@router.get("/folders")
def list_folders(library: OpenLibrary, limit: Limit = DEFAULT_LIMIT, offset: Number = 0) -> Page[FolderInfo]:
    return page_of(library.folders.listing(), limit, offset)


@router.get("/folders/{folder}/subfolders")
def list_subfolders(
    library: OpenLibrary, folder: Number, under: Text = "", limit: Limit = DEFAULT_LIMIT, offset: Number = 0
) -> Page[Subfolder]:
    """Those directly below `under`, a relative path."""
    return page_of(library.folders.subfolders(folder, under), limit, offset)


@router.get("/problems")
def list_problems(library: OpenLibrary, limit: Limit = DEFAULT_LIMIT, offset: Number = 0) -> Page[Problem]:
    """The files that could not be read, each with the reason."""
    return library.folders.problems(limit, offset)


@router.post("/rescan", status_code=202)
def rescan_folders(library: OpenLibrary) -> None:
    """Look through the library's folders in the background, and try the problem files again."""
    library.in_background(Plan())


@router.post("/words", status_code=202)
def add_words(library: OpenLibrary) -> None:
    """Make the library searchable by words, in the background. This fetches a model of about 800 MB."""
    library.in_background(Plan(words=True))
