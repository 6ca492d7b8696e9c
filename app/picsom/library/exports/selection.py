"""Which images an export takes, and under which of their paths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Row

from picsom.errors import InputError
from picsom.files.keywords import clean_keyword
from picsom.files.scanning import from_text
from picsom.library.context import LibraryContext
from picsom.library.queries.queries import Queries
from picsom.library.queries.types import Method
from picsom.storage import folders, images, keywords
from picsom.storage.catalogue import chunks
from picsom.storage.images import Filter

_AT_A_TIME = 1000


@dataclass(frozen=True)
class Selection:
    """An image must meet every part that is given. With none, it is the whole library."""

    keywords: Sequence[str] = ()
    """Has any of these. They are also what masks, cut-outs and COCO annotations show."""
    query: str | None = None
    """Was found in the query with this id."""
    filter: Filter = field(default_factory=Filter)
    approved: bool = False
    """Formats that show where a keyword is take only the outlines that a person has approved."""
    method: Method = "refined"
    """How those formats find the keyword."""


class Chosen(NamedTuple):
    number: int
    id: str
    size: tuple[int, int]
    name: str
    """Its path in its folder, as the catalogue spells it."""
    file: Path
    keywords: list[str]
    """All that are listed on it."""
    subjects: list[str]
    """Those of the selection's keywords that it has."""


class SelectedImages:
    """Settles the selection at once, and reads the details a part at a time."""

    def __init__(self, context: LibraryContext, queries: Queries, selection: Selection) -> None:
        self.selection = selection
        self._catalogue, self._filter = context.catalogue, selection.filter
        found = None if selection.query is None else queries.get(selection.query).found
        with self._catalogue.reading() as db:
            named = [keywords.find(db, clean_keyword(name)) for name in selection.keywords]
            self.subjects = {keyword.name: set(keywords.members(db, keyword.id)) for keyword in named}
            self.has_one_folder = len(folders.every(db)) == 1
            numbers = images.matching(db, selection.filter, "path")
            if found is not None:
                passing = set(numbers)
                numbers = [number for number in images.numbers_of(db, found) if number in passing]
        wanted = set().union(*self.subjects.values())
        self._numbers = [number for number in numbers if number in wanted or not named]
        if not self._numbers:
            raise InputError("There is nothing to export: no picture fits the selection.")

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Chosen]:
        for numbers in chunks(self._numbers, _AT_A_TIME):
            with self._catalogue.reading() as db:
                records, places = images.records(db, numbers), images.locations(db, numbers)
                listed = keywords.listed_on(db, numbers)
            for number in filter(places.get, numbers):  # a file may have gone since
                record, place = records[number], max(places[number], key=self._is_in_view)
                yield Chosen(
                    number,
                    record.id,
                    (record.width, record.height),
                    place.path,
                    Path(from_text(place.root), from_text(place.path)),
                    [keyword.name for keyword in listed[number]],
                    [name for name, members in self.subjects.items() if number in members],
                )

    def _is_in_view(self, place: Row[Any]) -> bool:
        under = (self._filter.under or "").strip("/")
        return self._filter.folder in (None, place.folder) and (
            not under or place.path.startswith(f"{under}/")
        )
