"""List keywords, load them from a file, or exchange the vocabulary with other programs."""

from pathlib import Path
from typing import Annotated

import typer

from picsom.cli.options import JsonOption, LibraryOption, open_library


def keywords(
    vocabulary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First add the terms of a Lightroom keyword list.")
    ] = None,
    load: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First load a CSV or COCO JSON file.")
    ] = None,
    tree: Annotated[
        bool, typer.Option("--tree", help="Print all keywords and synonyms as a Lightroom keyword list.")
    ] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the keywords, with how many pictures have each."""
    from pydantic_core import to_json

    from picsom.cli.terminal import show_loaded

    with open_library(library) as opened:
        if vocabulary:
            change = opened.keywords.import_vocabulary(vocabulary).change
            typer.echo(
                f"{change.summary}." if change else "The library has all these terms already.", err=True
            )
            if namesakes := len(opened.keywords.namesakes()):
                advice = "The Keywords page can merge them into it."
                typer.echo(f"Flat keywords with a namesake in the tree: {namesakes}. {advice}", err=True)
        if load:
            show_loaded(opened.keywords.load(load))
        if as_json:
            listed = opened.keywords.tree() if tree else opened.keywords.listing().items
            typer.echo(to_json(listed, indent=2).decode())
        elif tree:
            typer.echo(opened.keywords.vocabulary().encode(), nl=False)
        else:
            for keyword in sorted(opened.keywords.tree(), key=lambda keyword: -keyword.images):
                typer.echo(f"{keyword.images}\t{keyword.name}")
