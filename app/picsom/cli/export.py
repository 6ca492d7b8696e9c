"""Export pictures, keywords, masks and vectors."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from picsom.cli.options import LibraryOption, open_library

if TYPE_CHECKING:
    from picsom.library import Exported, ExportFormat, Selection

app = typer.Typer(help="Export pictures, keywords, masks or vectors.", no_args_is_help=True)

_FILE_FORMATS: dict["ExportFormat", str] = {
    "paths": "List the pictures' full paths, one a line.",
    "copies": "Copy the original files.",
    "tagged": "Copy the files with the keywords embedded, their pixels untouched.",
    "xmp": "Make XMP sidecars with the keywords, away from the originals.",
}
_ANNOTATION_FORMATS: dict["ExportFormat", str] = {
    "masks": "Make a PNG mask of where each keyword is in each picture.",
    "cutouts": "Cut each keyword out of each picture, as a transparent PNG.",
    "coco": "Make COCO JSON, with one annotation for each object.",
    "yolo": "Make a YOLO set: pictures, polygons, data.yaml and a split.",
}

KeywordsOption = Annotated[
    list[str] | None,
    typer.Option("--keyword", metavar="WORD", help="Pictures with it. Repeat for any of several."),
]
QueryOption = Annotated[str | None, typer.Option(metavar="ID", help="Pictures that this query has found.")]
UnderOption = Annotated[
    str | None, typer.Option(metavar="SUBFOLDER", help="Pictures below this relative path.")
]
OutOption = Annotated[
    Path | None,
    typer.Option(
        metavar="PATH", help="A file; for many files, a new folder or a .zip. Default: standard output."
    ),
]


ColumnsOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME", help="Add taken, position, source or probability. Repeatable."),
]
ApprovedOption = Annotated[bool, typer.Option("--approved", help="Only outlines that a person has approved.")]
MethodOption = Annotated[Literal["refined", "picsom"], typer.Option(help="How the keyword is found.")]


def _selection(
    keywords: list[str] | None, query: str | None, under: str | None, **options: Any
) -> "Selection":
    from picsom.library import Filter, Selection

    return Selection(keywords or (), query, Filter(under=under), **options)


def _show(exported: "Exported") -> None:
    from picsom.cli.terminal import say

    for line in exported.left_out:
        say(line)
    say(f"Pictures selected: {exported.pictures:,}; left out: {len(exported.left_out):,}.")
    if exported.left_out:
        raise typer.Exit(1)


def _export(kind: "ExportFormat", selection: "Selection", out: Path | None, library: Path | None) -> None:
    from picsom.cli.terminal import ProgressLine

    with open_library(library) as opened, ProgressLine() as progress:
        if out:
            exported = opened.exports.write(kind, out, selection, progress)
        else:
            # A bar would be drawn over what is printed.
            download = opened.exports.download(kind, selection, None if sys.stdout.isatty() else progress)
            if download.media_type == "application/zip":
                raise typer.BadParameter("name a new folder or a .zip file.", param_hint="--out")
            sys.stdout.buffer.writelines(download.chunks)
            exported = download.outcome
    if out or exported.left_out:
        _show(exported)


def _add_file_command(kind: "ExportFormat", summary: str) -> None:
    @app.command(kind, help=summary)
    def export(
        out: OutOption = None,
        keywords: KeywordsOption = None,
        query: QueryOption = None,
        under: UnderOption = None,
        library: LibraryOption = None,
    ) -> None:
        _export(kind, _selection(keywords, query, under), out, library)


def _add_annotation_command(kind: "ExportFormat", summary: str) -> None:
    @app.command(kind, help=summary)
    def export(
        out: OutOption = None,
        keywords: KeywordsOption = None,
        query: QueryOption = None,
        under: UnderOption = None,
        approved: ApprovedOption = False,
        method: MethodOption = "refined",
        library: LibraryOption = None,
    ) -> None:
        _export(kind, _selection(keywords, query, under, approved=approved, method=method), out, library)


for _kind, _summary in _FILE_FORMATS.items():
    _add_file_command(_kind, _summary)
for _kind, _summary in _ANNOTATION_FORMATS.items():
    _add_annotation_command(_kind, _summary)


@app.command()
def csv(
    out: OutOption = None,
    keywords: KeywordsOption = None,
    query: QueryOption = None,
    under: UnderOption = None,
    columns: ColumnsOption = None,
    library: LibraryOption = None,
) -> None:
    """List paths and keywords, in the form that --keywords reads."""
    _export("csv", _selection(keywords, query, under, columns=columns or ()), out, library)


@app.command()
def sidecars(
    keywords: KeywordsOption = None,
    query: QueryOption = None,
    under: UnderOption = None,
    library: LibraryOption = None,
) -> None:
    """Write the keywords into XMP sidecars beside the originals."""
    with open_library(library) as opened:
        _show(opened.exports.write_sidecars(_selection(keywords, query, under)))


@app.command()
def vectors(out: Annotated[Path, typer.Option(metavar="FILE.npz")], library: LibraryOption = None) -> None:
    """Save each picture's path and whole-image vector."""
    with open_library(library) as opened:
        _show(opened.exports.write_vectors(out))
