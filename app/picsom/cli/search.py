"""One round of a query, for pipes."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from picsom.cli.options import JsonOption, LibraryOption, open_library
from picsom.errors import InputError


def search(
    pictures: Annotated[list[Path] | None, typer.Argument(help="Examples, in the library or not.")] = None,
    words: Annotated[list[str] | None, typer.Option(help="What to look for; may be repeated.")] = None,
    unwanted: Annotated[list[str] | None, typer.Option(help="Words for what is not wanted.")] = None,
    keyword: Annotated[str | None, typer.Option(help="Find pictures that should have this keyword.")] = None,
    box: Annotated[
        tuple[float, float, float, float] | None,
        typer.Option(metavar="LEFT TOP RIGHT BOTTOM", help="A part of the first picture, in fractions."),
    ] = None,
    unlike: Annotated[list[Path] | None, typer.Option(help="A library picture that is not relevant.")] = None,
    count: Annotated[int, typer.Option(help="How many results.")] = 20,
    method: Annotated[str, typer.Option(help="refined or picsom.")] = "refined",
    library: LibraryOption = None,
    as_json: JsonOption = False,
    null: Annotated[bool, typer.Option("--null", "-0", help="End paths with NUL, for xargs -0.")] = False,
) -> None:
    """Print the paths of the pictures that are most like the examples."""
    from pydantic_core import to_json

    from picsom.library import Mark, QueryOptions

    if not (pictures or words or keyword) or (box and not pictures):
        raise InputError("Give a picture to search by, or --words, or --keyword.")
    options: dict[str, Any] = {"method": method, "page_size": count, "keyword": keyword}
    options |= {"words": tuple(words or ()), "unwanted": tuple(unwanted or ())}
    with open_library(library) as opened:
        examples = [opened.example(path, None if place else box) for place, path in enumerate(pictures or [])]
        marks = [Mark(opened.images.at(path).id, relevant=False) for path in unlike or []]
        results = opened.queries.search(examples, QueryOptions(**options), marks).results
        paths = opened.images.full_paths([result.image for result in results])
    if as_json:
        spelled = [os.fsencode(path).decode(errors="replace") for path in paths]
        typer.echo(
            to_json(
                [{"path": path} | vars(result) for path, result in zip(spelled, results, strict=True)]
            ).decode()
        )
        return
    typer.echo(b"".join(os.fsencode(path) + (b"\0" if null else b"\n") for path in paths), nl=False)
