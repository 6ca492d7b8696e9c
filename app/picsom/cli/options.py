"""Options that several commands share, and the library that they open."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from picsom.errors import NotFoundError

if TYPE_CHECKING:
    from picsom.library import Library

LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library", metavar="DIR", help="Where the library keeps its data. Default: your data folder."
    ),
]
ProfileOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="standard (a new library's default), detailed, classic or minimal."),
]
KeywordFileOption = Annotated[
    Path | None,
    typer.Option("--keywords", metavar="FILE", help="Load keywords from a CSV or COCO JSON file."),
]
FolderKeywordsOption = Annotated[
    bool, typer.Option("--folder-keywords", help="Make subfolders' names keywords.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def open_library(directory: Path | None, *, create: bool = False, **settings: Any) -> "Library":
    """Only the commands that fill a library may create one: elsewhere a mistyped path should be an error."""
    from picsom.library import Library
    from picsom.settings import Settings

    chosen = Settings.read(library=directory)
    if not create and not chosen.database_url and not Library.exists(chosen.library):
        raise NotFoundError(f"There is no library in {chosen.library}. Make one with `picsom index FOLDER`.")
    return Library(directory, **settings)
