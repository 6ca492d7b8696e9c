"""Commands that fill a library and look after it."""

from pathlib import Path
from typing import Annotated

import typer

from picsom.cli.options import (
    FolderKeywordsOption,
    JsonOption,
    KeywordFileOption,
    LibraryOption,
    ProfileOption,
    open_library,
)


def index(
    folder: Annotated[Path | None, typer.Argument(help="Default: all of the library's folders.")] = None,
    library: LibraryOption = None,
    profile: ProfileOption = None,
    keywords: KeywordFileOption = None,
    folder_keywords: FolderKeywordsOption = False,
    workers: Annotated[int | None, typer.Option(help="Worker processes. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on a Dask cluster.")] = None,
) -> None:
    """Add a folder to the library, or bring it up to date."""
    from picsom.cli.terminal import ProgressLine, show_report

    opened = open_library(library, create=folder is not None, workers=workers, scheduler=scheduler)
    with opened, ProgressLine() as line:
        report = opened.index(
            folder, profile=profile, keywords=keywords, folder_keywords=folder_keywords, report=line
        )
    show_report(report)


def words(library: LibraryOption = None) -> None:
    """Make the library searchable by words. Downloads SigLIP 2 (1.5 GB) once."""
    from picsom.cli.terminal import ProgressLine, say

    with open_library(library) as opened, ProgressLine() as line:
        report = opened.add_words(line)
    if report.missing:
        say(f"Warning: {report.missing}")
    say(f"{report.images:,} pictures can be searched by words.")


def check(library: LibraryOption = None) -> None:
    """Verify the library, and rebuild derived data that is damaged."""
    from picsom.cli.terminal import ProgressLine, say, show_report

    with open_library(library) as opened, ProgressLine() as line:
        report = opened.check(line)
    show_report(report)
    if not report.repaired:
        say("Nothing was damaged.")


def status(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Show what the library holds."""
    from pydantic_core import to_json

    with open_library(library) as opened:
        state, folders = opened.status(), opened.folders.listing()
        keywords, where = opened.keywords.listing(limit=0).total, opened.settings.library
    if as_json:
        typer.echo(to_json(vars(state) | {"keywords": keywords, "folders": folders}, indent=2).decode())
        return
    typer.echo(f"Library:  {where} ({state.profile}{', with words' if state.words else ''})")
    typer.echo(f"Pictures: {state.images:,}{'' if state.ready else ' (not searchable yet)'}")
    if state.words and state.words_images < state.images:
        typer.echo(f"Words:    for {state.words_images:,} of them so far")
    typer.echo(f"Keywords: {keywords:,}")
    typer.echo(f"Problems: {state.problems:,}")
    for folder in folders:
        typer.echo(
            f"Folder:   {folder.root} ({folder.pictures:,} files{'' if folder.online else ', offline'})"
        )
    if state.error:
        typer.echo(state.error)


def forget(folder: Path, library: LibraryOption = None) -> None:
    """Take a folder out of the library. No file is touched, and its keywords are kept."""
    with open_library(library) as opened:
        opened.remove_folder(folder)


def backup(file: Path, library: LibraryOption = None) -> None:
    """Save folders, keywords, queries and marks in one new file."""
    with open_library(library) as opened:
        opened.backup(file)


def restore(file: Path, library: LibraryOption = None) -> None:
    """Fill a new library from a backup, and index its folders."""
    from picsom.cli.terminal import ProgressLine, show_report

    with open_library(library, create=True) as opened, ProgressLine() as line:
        opened.restore(file)
        report = opened.index(report=line)
    show_report(report)
