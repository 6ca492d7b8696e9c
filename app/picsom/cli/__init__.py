"""The command line. Slow imports wait inside the commands, so that help appears at once."""

from typing import Annotated

import typer

from picsom.cli import evaluate, export, focus, indexing, keywords, review, search, serve
from picsom.errors import PicsomError

app = typer.Typer(
    help="Find all the pictures of something, and where in each it is.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(serve.demo)
app.command()(serve.serve)
app.command()(indexing.index)
app.command()(search.search)
app.command()(focus.focus)
app.command()(keywords.keywords)
app.command()(review.review)
app.add_typer(export.app, name="export")
app.command()(indexing.words)
app.command()(indexing.status)
app.command()(indexing.check)
app.command()(indexing.forget)
app.command()(indexing.backup)
app.command()(indexing.restore)
app.add_typer(evaluate.app, name="evaluate")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("picsom"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    try:
        app()
    except PicsomError as error:
        typer.echo(f"Error: {error}", err=True)
        raise SystemExit(1) from None
