"""Commands that run the web app."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from secrets import token_hex
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from picsom.cli.options import (
    FolderKeywordsOption,
    KeywordFileOption,
    LibraryOption,
    ProfileOption,
    open_library,
)
from picsom.errors import PicsomError

if TYPE_CHECKING:
    from picsom.library import Library, Plan

PortOption = Annotated[int | None, typer.Option(help="Default: 8000. With 0, any free port.")]
OpenOption = Annotated[bool, typer.Option("--open", help="Open the page in a browser.")]


def serve(
    folder: Annotated[Path | None, typer.Argument(help="A folder to add, indexed in the background.")] = None,
    library: LibraryOption = None,
    port: PortOption = None,
    host: Annotated[str | None, typer.Option(help="Any but a loopback address needs a password.")] = None,
    profile: ProfileOption = None,
    keywords: KeywordFileOption = None,
    folder_keywords: FolderKeywordsOption = False,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Let visitors search, but not edit.")
    ] = False,
    open_browser: OpenOption = False,
) -> None:
    """Run the web app, and follow changes in the library's folders."""
    from picsom.library import Plan

    with open_library(library, create=True, port=port, host=host, read_only=read_only or None) as opened:
        _run(opened, Plan(folder, profile, keywords, folder_keywords), open_browser)


def demo(
    library: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: in your cache folder.")
    ] = None,
    port: PortOption = None,
    profile: ProfileOption = None,
    open_browser: OpenOption = False,
) -> None:
    """Run the web app on 300 sample pictures. Your own library is left alone."""
    from platformdirs import user_cache_path

    from picsom.cli.terminal import ProgressLine, say
    from picsom.library import Library, demo_plan

    directory = library or user_cache_path("picsom", appauthor=False) / "samples"
    with Library(directory, port=port, database_url="") as opened:
        with ProgressLine() as line:
            plan = demo_plan(opened, profile, say, line)
        _run(opened, plan, open_browser)


def _warm_up(library: "Library", words: bool) -> None:
    """Search once, so that the user's first search does not wait for networks and kernels to load."""
    from picsom.library import Example, QueryOptions

    with suppress(PicsomError):
        boxes = [Example(image.id, box=(0, 0, 0.5, 0.5)) for image in library.images.listing(limit=1).items]
        # A text that has been embedded before would not load the text tower.
        library.queries.search(boxes, QueryOptions(words=token_hex(4) if words else None))


def _run(library: "Library", plan: "Plan", open_browser: bool) -> None:
    import webbrowser

    from picsom.cli.terminal import ProgressLine, say, show_report
    from picsom.library import IndexReport
    from picsom.web import create_app
    from picsom.web.server import Server

    server, line = Server(create_app(library), library.settings), ProgressLine()

    warm_up = cache(lambda words: Thread(target=_warm_up, args=(library, words), daemon=True).start())

    def when_ready() -> None:
        if (status := library.status()).ready:
            warm_up(status.words)

    def finished(report: IndexReport) -> None:
        line.clear()
        when_ready()
        if report.described or report.gone or report.keywords or report.repaired:
            show_report(report)

    with line:
        library.in_background(plan, line, finished)
        say(f"PicSOM is at {server.url} (Ctrl-C stops it)")
        if open_browser:
            webbrowser.open(server.url)
        when_ready()
        server.run()
