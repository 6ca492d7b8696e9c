"""Print or apply the keywords that pictures probably have."""

import os
from typing import Annotated

import typer

from picsom.cli.options import JsonOption, LibraryOption, open_library


def review(
    keyword: Annotated[str | None, typer.Argument(help="Default: all keywords.")] = None,
    at_least: Annotated[float, typer.Option(help="The lowest probability.")] = 0.5,
    new: Annotated[
        bool, typer.Option("--new", help="Only pictures that came since the last review.")
    ] = False,
    apply: Annotated[
        bool, typer.Option("--apply", help="Tag them, as one change that can be undone.")
    ] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the keywords that pictures probably have: probability, keyword and path."""
    from pydantic_core import to_json

    from picsom.cli.terminal import say
    from picsom.library import Scope

    with open_library(library) as opened:
        likely = opened.review.likely(Scope(keyword, new), at_least)
        paths = opened.images.full_paths([item.image for item in likely.items])
        if apply:
            tagged = opened.review.accept(Scope(keyword, new), at_least, likely.digest).changed
            say(f"Tags added: {tagged:,}. They are marked as a model's, and History can undo them.")
    found = zip(map(os.fsencode, paths), likely.items, strict=True)
    if as_json:
        typer.echo(to_json([{"path": path.decode(errors="replace")} | vars(item) for path, item in found]))
        return
    for path, item in found:
        typer.echo(f"{item.probability:.3f}\t{item.keyword}\t".encode() + path)
