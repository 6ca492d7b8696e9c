"""Write images' paths and keywords as text."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from picsom.errors import InputError
from picsom.files.cells import guard
from picsom.files.keywords import LEVEL_SEPARATOR, Hierarchy

Column = Literal["taken", "position", "source", "probability"]
_HEADINGS: dict[Column, tuple[str, ...]] = {
    "taken": ("taken",),
    "position": ("latitude", "longitude"),
    "source": ("tagged by",),
    "probability": ("probability",),
}


class Tag(NamedTuple):
    path: Hierarchy
    source: str | None = None
    probability: float | None = None


class Entry(NamedTuple):
    path: str
    keywords: Sequence[Tag]
    taken: datetime | None = None
    position: Sequence[float] | None = None


def path_line(path: Path) -> bytes:
    """In the file system's own bytes, for `xargs` or `rsync --files-from`."""
    return os.fsencode(path) + b"\n"


def keyword_csv(entries: Iterable[Entry], columns: Sequence[Column] = ()) -> Iterator[bytes]:
    """One row for each file and keyword."""
    if unknown := set(columns) - _HEADINGS.keys():
        raise InputError(f"There is no column {unknown.pop()!r}. Choose from {', '.join(_HEADINGS)}.")
    return _lines(entries, [heading for column in dict.fromkeys(columns) for heading in _HEADINGS[column]])


def _lines(entries: Iterable[Entry], headings: list[str]) -> Iterator[bytes]:
    # Without the byte-order mark, Excel would not read UTF-8.
    yield f"{','.join(['path', 'keyword', *headings])}\r\n".encode("utf-8-sig")
    for entry in entries:
        writer = csv.writer(rows := io.StringIO())
        for keyword in entry.keywords or [Tag(())]:
            cells = _cells(entry, keyword)
            writer.writerow(
                [guard(entry.path), guard(LEVEL_SEPARATOR.join(keyword.path)), *map(cells.get, headings)]
            )
        yield rows.getvalue().encode()


def _cells(entry: Entry, keyword: Tag) -> dict[str, object]:
    latitude, longitude = (f"{degrees:.7f}" for degrees in entry.position) if entry.position else ("", "")
    return {
        "taken": entry.taken,
        "latitude": latitude,
        "longitude": longitude,
        "tagged by": keyword.source,
        "probability": keyword.probability and round(keyword.probability, 3),
    }
