"""List keywords, or load them from a file."""

from pathlib import Path
from typing import Annotated

import typer

from picsom.cli.options import JsonOption, LibraryOption, open_library


def keywords(
    load: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First load a CSV or COCO JSON file.")
    ] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the keywords, with how many pictures have each."""
    from pydantic_core import to_json

    from picsom.cli.terminal import show_loaded

    with open_library(library) as opened:
        if load:
            show_loaded(opened.keywords.load(load))
        listed = opened.keywords.listing().items
    if as_json:
        typer.echo(to_json(listed, indent=2).decode())
        return
    for keyword in listed:
        typer.echo(f"{keyword.images}\t{keyword.name}")
