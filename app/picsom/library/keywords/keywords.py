"""List and edit keywords. Edits are kept in the catalogue; no image's file is touched."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from picsom.files.keyword_files import KeywordRow, read_keyword_file
from picsom.files.keywords import clean_keyword
from picsom.library.context import LibraryContext
from picsom.library.keywords.path_matching import PathMatcher
from picsom.library.listing import Page, page_of
from picsom.storage import folders, images, keywords
from picsom.storage.keyword_counts import KeywordCounts, KeywordInfo


@dataclass(frozen=True)
class Edit:
    id: int
    """Undoes it, for the latest hundred edits."""
    changed: int


@dataclass(frozen=True)
class Unmatched:
    line: int
    path: str
    reason: str


@dataclass(frozen=True)
class Loaded:
    matched: int
    unmatched: list[Unmatched]


class Keywords:
    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self._catalogue = context.catalogue
        self._counts = KeywordCounts()

    def listing(self, limit: int | None = None, offset: int = 0) -> Page[KeywordInfo]:
        """The commonest first."""
        view = self._context.view()
        with self._catalogue.reading() as db:
            every = view.cache.get(("keywords", keywords.revision(db)), lambda: self._counts.current(db))
        return page_of(every, limit, offset)

    def add(self, keyword: str, ids: Sequence[str]) -> Edit:
        with self._catalogue.writing() as db:
            keyword_id = keywords.obtain(db, clean_keyword(keyword), follow=False)
            return Edit(*keywords.edit(db, keyword_id, images.numbers_of(db, ids), "listed"))

    def remove(self, keyword: str, ids: Sequence[str] | None = None) -> Edit:
        """Take it off these images, or off all. Neither a rescan nor a suggestion brings it back."""
        with self._catalogue.writing() as db:
            keyword_id = keywords.find(db, clean_keyword(keyword)).id
            numbers = keywords.members(db, keyword_id) if ids is None else images.numbers_of(db, ids)
            return Edit(*keywords.edit(db, keyword_id, numbers, "removed"))

    def undo(self, edit: int) -> None:
        with self._catalogue.writing() as db:
            keywords.undo(db, edit)

    def rename(self, keyword: str, name: str) -> None:
        """If ``name`` is taken, the two are merged."""
        with self._catalogue.writing() as db:
            keywords.rename(db, keywords.find(db, clean_keyword(keyword)).id, clean_keyword(name))

    def load(self, file: Path | str) -> Loaded:
        """Add the keywords of a CSV or COCO JSON file."""
        return self.load_rows(read_keyword_file(Path(file)))

    def load_rows(self, rows: Sequence[KeywordRow], folder: int | None = None) -> Loaded:
        """A relative path is looked for in ``folder`` first."""
        with self._catalogue.reading() as db:
            matcher = PathMatcher(
                {root.id: root.root for root in folders.every(db)}, folders.paths(db), folder
            )
        matches = {path: matcher.images(path) for path in {row.path for row in rows}}
        found = [(next(iter(matches[row.path])), row.keyword) for row in rows if len(matches[row.path]) == 1]
        with self._catalogue.writing() as db:
            keywords.take_in(db, found, "sheet")
        unmatched = {
            (row.line, row.path): f"fits {fits} different pictures" if fits else "matches no picture"
            for row in rows
            if (fits := len(matches[row.path])) != 1
        }
        return Loaded(len(found), [Unmatched(*place, reason) for place, reason in unmatched.items()])
