"""Show indexing's progress and outcome. All of it goes to standard error, which keeps pipes clean."""

import time
from datetime import timedelta
from types import TracebackType
from typing import Self

import typer
from rich import progress as bars
from rich.console import Console
from rich.filesize import decimal

from picsom.library import IndexReport, Loaded, Progress

LOG_SECONDS = 10
MOST_LINES = 50


def say(text: str) -> None:
    """File names may hold control characters, which a terminal would obey."""
    typer.echo("".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text), err=True)


def _figures(progress: Progress) -> str:
    show = decimal if progress.unit == "bytes" else "{:,}".format
    count = " of ".join(show(figure) for figure in (progress.done, progress.total) if figure is not None)
    if not progress.done and not progress.total:
        return ""
    if progress.seconds_left is None:
        return count
    return f"{count}, {timedelta(seconds=round(progress.seconds_left))} left"


class ProgressLine:
    """A bar on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        columns = (
            bars.TextColumn("{task.description}"),
            bars.BarColumn(),
            bars.TextColumn("{task.fields[figures]}"),
        )
        self._bar = bars.Progress(*columns, console=Console(stderr=True), transient=True)
        self._stage = ""
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.clear()

    def __call__(self, progress: Progress) -> None:
        if not self._bar.console.is_terminal:
            starts_download = progress.unit == "bytes" and progress.stage != self._stage
            self._stage = progress.stage
            if starts_download or time.monotonic() - self._logged > LOG_SECONDS:
                self._logged = time.monotonic()
                say(f"{progress.stage}: {_figures(progress)}".rstrip(": "))
            return
        if progress.stage != self._stage:
            self.clear()
            self._stage = progress.stage
        if not self._bar.task_ids:
            self._bar.add_task(progress.stage, total=progress.total, figures="")
            self._bar.start()
        self._bar.update(
            self._bar.task_ids[0], completed=progress.done, total=progress.total, figures=_figures(progress)
        )

    def clear(self) -> None:
        for task in self._bar.task_ids:
            self._bar.remove_task(task)
            self._bar.stop()
        self._stage = ""


def show_loaded(loaded: Loaded) -> None:
    for row in loaded.unmatched[:MOST_LINES]:
        say(f"Keywords, line {row.line}: {row.path} {row.reason}.")
    skipped = f"; {len(loaded.unmatched):,} rows were left out" if loaded.unmatched else ""
    say(f"Keywords: {loaded.matched:,} loaded{skipped}.")


def show_report(report: IndexReport) -> None:
    for damage in report.repaired:
        say(f"Rebuilt: {damage}.")
    for problem in report.problems:
        say(f"{problem.path}: {problem.reason}")
    for root in report.offline:
        say(f"Warning: {root} is missing or holds no pictures. It is offline; nothing is forgotten.")
    if report.skipped:
        kinds = (f"{count:,} {suffix or 'without extension'}" for suffix, count in report.skipped.items())
        say(f"Passed over, as no pictures that PicSOM reads: {', '.join(kinds)}.")
    if report.missing:
        say(f"Warning: {report.missing}")
    if report.keywords:
        show_loaded(report.keywords)
    say(
        f"{report.images:,} pictures in the library. Files read: {report.read:,}; new pictures: "
        f"{report.described:,}; files gone: {report.gone:,}; problems: {len(report.problems):,}."
    )
