"""Where a keyword is in each of its pictures."""

import os
from typing import Annotated, Any

import typer

from picsom.cli.options import JsonOption, LibraryOption, open_library


def focus(
    keyword: Annotated[str, typer.Argument(help="One of the library's keywords.")],
    method: Annotated[str, typer.Option(help="refined or picsom.")] = "refined",
    count: Annotated[int, typer.Option(min=1, help="How many pictures.")] = 20,
    against: Annotated[
        str | None,
        typer.Option(metavar="KEYWORD", help="picsom: this keyword's pictures are the background."),
    ] = None,
    against_folder: Annotated[
        str | None, typer.Option(metavar="SUBFOLDER", help="picsom: this subfolder is the background.")
    ] = None,
    weight: Annotated[
        float | None, typer.Option("--lambda", help="picsom: the weight of each background segment.")
    ] = None,
    descriptor: Annotated[list[str] | None, typer.Option(help="picsom: use only these maps.")] = None,
    propagate: Annotated[bool, typer.Option(help="picsom: propagate along the hierarchy.")] = True,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the keyword's pictures, best first: score, best segment, its box and the path."""
    from pydantic_core import to_json

    from picsom.cli.terminal import say
    from picsom.library import FEW_IMAGES, Filter, FocusOptions

    background = Filter(under=against_folder, keywords=(against,) if against else ())
    options: dict[str, Any] = {
        "method": method,
        "background": None if background == Filter() else background,
        "background_weight": weight,
        "descriptors": tuple(descriptor) if descriptor else None,
        "propagate": propagate,
    }
    with open_library(library) as opened:
        page = opened.focus.ranked(keyword, FocusOptions(**options), count)
        paths = opened.images.full_paths([item.image for item in page.items])
        boxes = [opened.images.segments(item.image)[item.segments[0].node].box for item in page.items]
        seen = opened.focus.visibility(keyword)
    if method == "refined" and not seen.visible:
        say(f"This keyword seems to name nothing in its pictures. {seen.reason}")
    if page.total < FEW_IMAGES:
        say(f"Only {page.total} pictures have this keyword: too few to tell well what it names.")
    found = zip(paths, boxes, page.items, strict=True)
    if as_json:
        rows = [
            {"path": os.fsencode(p).decode(errors="replace"), "box": box} | vars(i) for p, box, i in found
        ]
        typer.echo(to_json(rows).decode())
        return
    for path, box, item in found:
        figures = f"{item.score:.4g}\t{item.segments[0].node}\t{' '.join(f'{side:.3f}' for side in box)}\t"
        typer.echo(figures.encode() + os.fsencode(path))
