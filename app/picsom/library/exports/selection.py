"""Which images an export takes, and which of their files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Row

from picsom.errors import InputError
from picsom.files.keywords import Hierarchy
from picsom.files.lists import Column
from picsom.indexing.progress import Meter, Report
from picsom.library import narrowing
from picsom.library.context import LibraryContext
from picsom.library.queries.queries import Queries
from picsom.library.queries.types import Method
from picsom.storage import folders, images, keywords, outlines
from picsom.storage.catalogue import chunks
from picsom.storage.images import Filter
from picsom.storage.keywords import Tagging

_AT_A_TIME = 1000


@dataclass(frozen=True)
class Selection:
    """An image must meet every part that is given. With none, it is the whole library."""

    keywords: Sequence[str] = ()
    """Has any of these. They are also what masks, cut-outs and annotations show."""
    query: str | None = None
    """Was found in the query with this id."""
    filter: Filter = field(default_factory=Filter)
    approved: bool = False
    """Formats that show where a keyword is take only the outlines that a person has approved."""
    method: Method = "refined"
    """How those formats find the keyword."""
    images: Sequence[str] | None = None
    """Has one of these ids."""
    columns: Sequence[Column] = ()
    """What a CSV has besides paths and keywords."""


class Chosen(NamedTuple):
    number: int
    id: str
    size: tuple[int, int]
    taken: datetime | None
    files: list[Row[Any]]
    """Its ``locations`` within the selection's folder and subfolder. Offline ones only if all are."""
    taggings: list[Tagging]
    subjects: list[str]
    """Those of the selection's keywords that it has."""

    @property
    def name(self) -> str:
        """Of its first file: the path in its folder, as the catalogue spells it."""
        return self.files[0].path

    @property
    def file(self) -> Path:
        return images.full_path(self.files[0])

    @property
    def keywords(self) -> list[Hierarchy]:
        return [tagging.keyword.path for tagging in self.taggings]


class SelectedImages:
    """Settles the selection at once, and reads the details a part at a time."""

    def __init__(
        self, context: LibraryContext, queries: Queries, selection: Selection, report: Report | None = None
    ) -> None:
        self._report = report or (lambda _: None)
        self.selection, self._catalogue = selection, context.catalogue
        self.done = 0
        """How many have been gone through."""
        query, view = None if selection.query is None else queries.get(selection.query), context.view()
        with self._catalogue.reading() as db:
            narrowing.check(db, selection.filter)
            named = [keywords.find(db, name) for name in selection.keywords]
            self.subjects = {keyword.name: set(keywords.members(db, keyword.id)) for keyword in named}
            for keyword in named if selection.approved else ():
                self.subjects[keyword.name].intersection_update(outlines.approved_images(db, keyword.id))
            self.roots = {folder.id: folder.root for folder in folders.every(db)}
            numbers = view.matching(db, selection.filter)
            for ids in (selection.images, query.found if query else None):
                if ids is not None:
                    given = np.fromiter(dict.fromkeys(images.numbers_of(db, ids)), np.int32)
                    numbers = given[np.isin(given, numbers)]
        if named:
            numbers = numbers[np.isin(numbers, list(set().union(*self.subjects.values())))]
        if not len(numbers):
            fitting = "picture with an approved outline" if selection.approved else "picture"
            raise InputError(f"There is nothing to export: no {fitting} fits the selection.")
        self._numbers = numbers
        self.title = self._title(query.name if query else None)

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Chosen]:
        self.done, meter = 0, Meter(self._report, "Exporting", len(self))
        for numbers in chunks(self._numbers.tolist(), _AT_A_TIME):
            with self._catalogue.reading() as db:
                records, places = images.records(db, numbers), images.locations(db, numbers)
                taggings = keywords.taggings_on(db, numbers)
            for number in numbers:
                record = records[number]
                if files := self._in_view(places[number]):  # a file may have gone since
                    subjects = [name for name, members in self.subjects.items() if number in members]
                    size = record.width, record.height
                    yield Chosen(number, record.id, size, record.taken, files, taggings[number], subjects)
                self.done += 1
                meter.advance()

    def _in_view(self, files: list[Row[Any]]) -> list[Row[Any]]:
        narrow = self.selection.filter
        start = f"{narrow.under.strip('/')}/" if narrow.under else ""
        files = [
            file for file in files if narrow.folder in (None, file.folder) and file.path.startswith(start)
        ]
        return [file for file in files if file.online] or files

    def _title(self, query: str | None) -> str:
        """What the selection is of, for a file name."""
        narrow = self.selection.filter
        roots = [root for folder, root in self.roots.items() if narrow.folder in (None, folder)]
        parts = [
            *(self.subjects or [query]),
            *narrow.keywords,
            narrow.text,
            narrow.under and PurePath(narrow.under).name,
            "untagged" if narrow.untagged else None,
            "unchecked" if narrow.unchecked else None,
            None if self.selection.images is None else "selection",
        ]
        return "-".join(dict.fromkeys(filter(None, parts))) or (
            PurePath(roots[0]).name if len(roots) == 1 else "library"
        )
