"""The one interface of PicSOM. The web pages and the command line use nothing else."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np

from picsom.errors import NotFoundError
from picsom.indexing.progress import Progress, Report
from picsom.library.browsing.folders import Folders
from picsom.library.browsing.images import Images
from picsom.library.browsing.maps import Maps
from picsom.library.context import CATALOGUE, LibraryContext
from picsom.library.exports import Exports
from picsom.library.focusing.focus import Focus
from picsom.library.history import History
from picsom.library.indexing.service import IndexingService, IndexReport, Plan
from picsom.library.indexing.watching import Finished, Watcher
from picsom.library.keywords.keywords import Keywords
from picsom.library.outlines.outlines import Outlines
from picsom.library.queries.queries import Queries
from picsom.library.queries.types import Example
from picsom.library.review.review import Review
from picsom.library.sandbox import Sandbox, sandbox_of
from picsom.relevance.feedback import Box
from picsom.settings import Settings
from picsom.storage import backups, folders


@dataclass(frozen=True)
class Status:
    ready: bool
    """Queries can be answered."""
    images: int
    profile: str
    words: bool
    """Queries can start from words."""
    words_images: int
    """How many of the images words can find so far."""
    words_error: str | None
    """What the last indexing could not add, and why. Everything else works."""
    problems: int
    offline: list[str]
    progress: Progress | None
    """None when nothing is being indexed."""
    error: str | None
    read_only: bool
    revision: str
    """Another one after each change, undo or step of an indexer."""
    thumbnails: str
    """Another one whenever a picture gets another thumbnail."""


class Library:
    """Images in folders, with their keywords, queries and maps. Safe to share between threads.

    ``directory`` is where the library keeps its own data; the images stay where they are.
    Other arguments are fields of ``Settings``.
    """

    def __init__(self, directory: Path | str | None = None, **settings: Any) -> None:
        self.settings = Settings.read(library=directory, **settings)
        self._context = LibraryContext(self.settings)
        self._indexing = IndexingService(self._context)
        self._watcher = Watcher(self._context, self._indexing)
        self.folders = Folders(self._context)
        self.images = Images(self._context)
        self.history = History(self._context)
        self.keywords = Keywords(self._context)
        self.queries = Queries(self._context)
        self.review = Review(self._context)
        self.focus = Focus(self._context, self.review)
        self.outlines = Outlines(self._context, self.focus)
        self.maps = Maps(self._context, self.queries)
        self.exports = Exports(self._context, self.queries, self.focus, self.outlines)

    @staticmethod
    def exists(directory: Path) -> bool:
        return (directory / CATALOGUE).exists()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self._watcher.close()
        self._context.decoders.close()
        self.review.close()
        self._context.catalogue.close()

    def status(self) -> Status:
        revision, view = self.history.revision(), self._context.view()
        with self._context.catalogue.reading() as db:
            problems, offline = (
                folders.problem_count(db),
                [row.root for row in folders.every(db) if not row.online],
            )
        key = view.index and view.index.text_space("images")
        with_words = int(np.count_nonzero(view.live[: view.ready_index.spaces[key].filled])) if key else 0
        return Status(
            ready=view.index is not None,
            images=int(np.count_nonzero(view.live)),
            profile=self._context.profile_name(),
            words=with_words > 0,
            words_images=with_words,
            words_error=self._indexing.missing,
            problems=problems,
            offline=offline,
            progress=self._indexing.progress or (Progress("Waiting") if self._watcher.is_busy else None),
            error=self._watcher.error or view.damage,
            read_only=self.settings.read_only,
            revision=revision,
            thumbnails=view.thumbnail_version,
        )

    def example(self, picture: Path | str, box: Box | None = None) -> Example:
        """A file as a query's example, whether or not it is in the library."""
        try:
            return Example(image=self.images.at(picture).id, box=box)
        except NotFoundError:
            if not Path(picture).is_file():
                raise
            return Example(upload=self.queries.upload(Path(picture)), box=box)

    def index(
        self,
        folder: Path | str | None = None,
        *,
        profile: str | None = None,
        keywords: Path | str | None = None,
        folder_keywords: bool = False,
        report: Report | None = None,
    ) -> IndexReport:
        """Add a folder, or bring it up to date; with none given, all. Only what changed is read.

        ``keywords`` is a CSV or COCO JSON file. Another ``profile`` than the library's describes every
        image again, and keeps keywords and marks.
        """
        root, sheet = (None if path is None else Path(path).expanduser() for path in (folder, keywords))
        return self._indexing.run(Plan(root, profile, sheet, folder_keywords), report)

    def add_words(self, report: Report | None = None) -> IndexReport:
        """Make the library searchable by words. This fetches SigLIP 2, 1.5 GB, once."""
        return self._indexing.run(Plan(words=True), report)

    def check(self, report: Report | None = None) -> IndexReport:
        """Verify the catalogue and every byte of derived data, and rebuild what is damaged."""
        self._context.catalogue.verify()
        return self._indexing.run(Plan(verify=True), report)

    def remove_folder(self, folder: Path | str) -> None:
        """No file is touched, and its images' keywords wait for the day they are added again."""
        self._indexing.remove_folder(Path(folder).expanduser())

    def in_background(
        self, plan: Plan, report: Report | None = None, finished: Finished | None = None
    ) -> None:
        """Carry out a plan in a thread, then follow changes in the folders. ``status`` tells how it goes."""
        self._watcher.request(plan, report, finished)

    def sandbox(self) -> AbstractContextManager[Sandbox]:
        """The same images without keywords or queries. Nothing done there reaches this library."""
        return sandbox_of(self._context)

    def backup(self, file: Path | str) -> None:
        """Write all that cannot be computed again into one new SQLite file, whichever database is in use."""
        backups.write(self._context.catalogue, Path(file))

    def restore(self, file: Path | str) -> None:
        """Fill an empty library from a backup. Indexing then rebuilds the rest."""
        backups.restore(self._context.catalogue, Path(file))
