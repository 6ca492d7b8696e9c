"""Everything that writes the derived data. One process at a time may."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row

from picsom import models
from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.files.keyword_files import KeywordRow, read_keyword_file
from picsom.files.scanning import from_text, to_text
from picsom.indexing.filling import Filler
from picsom.indexing.indexer import Indexer
from picsom.indexing.preparing import prepare_first_pass
from picsom.indexing.profiles import profile_named
from picsom.indexing.progress import Progress, Report
from picsom.indexing.repair import open_for_writing
from picsom.indexing.training import Trainer
from picsom.indexing.worker_pool import WorkerPool
from picsom.library.browsing.folders import Folders, Problem
from picsom.library.context import LibraryContext
from picsom.library.indexing.locking import BusyError, WriterLock
from picsom.library.keywords.keywords import Keywords, Loaded
from picsom.storage import folders, images
from picsom.storage.array_store import ArrayStore
from picsom.storage.catalogue import set_fact

__all__ = ["BusyError", "IndexReport", "IndexingService", "Plan"]

NAMED_FAULTS = 20


@dataclass(frozen=True)
class Plan:
    folder: Path | None = None
    """To add, or to look through again. None looks through all."""
    profile: str | None = None
    keywords: Path | None = None
    folder_keywords: bool = False
    words: bool = False
    verify: bool = False
    retry: bool = True
    """Read again the files that had a problem, though they look unchanged."""
    changed: frozenset[Path] | None = None
    """Look only at these files and directories."""


@dataclass
class IndexReport:
    images: int = 0
    read: int = 0
    """Files that were new or had changed."""
    described: int = 0
    gone: int = 0
    offline: list[str] = field(default_factory=list)
    """Folders that are missing or hold no images. Nothing of theirs is forgotten."""
    problems: list[Problem] = field(default_factory=list)
    repaired: list[str] = field(default_factory=list)
    keywords: Loaded | None = None
    missing: str | None = None
    """Which later pass could not be made, and why. Everything else works."""
    skipped: dict[str, int] = field(default_factory=dict)
    """How many files of each extension are passed over, the commonest first."""


class IndexingService:
    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self._catalogue = context.catalogue
        self._lock = WriterLock(context.settings.library)
        self.stop = threading.Event()
        self.progress: Progress | None = None
        self.missing: str | None = None

    @contextmanager
    def _locked(self, *, asking: bool) -> Iterator[None]:
        with self._lock.held(asking=asking):
            try:
                yield
            finally:
                self.progress = None

    def check(self, plan: Plan) -> list[KeywordRow] | None:
        """Refuse a plan that cannot work, before any time is spent on it. Returns its keyword file's rows."""
        if plan.profile:
            profile_named(plan.profile)
        if plan.folder:
            with self._catalogue.reading() as db:
                known = _covering(db, plan.folder.resolve())
            if not known and not plan.folder.is_dir():
                raise InputError(f"There is no folder {to_text(str(plan.folder))}.")
            if plan.folder.resolve().is_relative_to(self._context.settings.library.resolve() / "derived"):
                raise InputError("That folder is the library's own data.")
        return read_keyword_file(plan.keywords) if plan.keywords else None

    def run(
        self, plan: Plan, report: Report | None = None, gives_way: Callable[[], bool] | None = None
    ) -> IndexReport:
        """A run in the background has ``gives_way``, and leaves its later passes when another plan waits.

        It leaves them for another process too, and is then as busy as if that had come first.
        """

        def tell(progress: Progress) -> None:
            self.progress = progress
            if report:
                report(progress)

        rows = self.check(plan)
        with (
            self._locked(asking=not gives_way),
            closing(WorkerPool(self._context.settings, self.stop)) as pool,
        ):
            self._context.view()  # refuses derived data of a newer version before anything is changed
            self._adopt_profile(plan, tell, pool)
            with self._catalogue.writing() as db:
                chosen, every = _chosen_folders(db, plan), folders.every(db)
            with self._catalogue.reading() as db:
                profile = self._context.profile()
                store, damage = open_for_writing(self._context.derived, profile, db, verify=plan.verify)
            if damage or store.manifest != ArrayStore.open(store.folder).manifest:
                store.publish()
            indexer = Indexer(self._catalogue, store, profile, self._context.settings, pool, tell)
            # An empty store waits for every file of every folder.
            scanned, changed = (chosen, plan.changed) if store.manifest.files else (every, None)
            offline = indexer.update_all(scanned, retry=plan.retry, changed=changed)
            if plan.folder:
                self._absorb_inner_folders(chosen[0])
            loaded = None
            if rows is not None:
                loaded = Keywords(self._context).load_rows(rows, chosen[0].id if plan.folder else None)
            trainer = Trainer(self._catalogue, store, profile, self._context.settings, pool)
            trainer.train_due(None, tell)
            filler = Filler(store, profile, replace(self._context.runtime, threads=1), trainer, pool)
            if gives_way:
                with self._lock.offered() as is_wanted:
                    self._later_passes(plan, filler, tell, lambda: gives_way() or is_wanted())
                    if is_wanted():
                        raise self._lock.busy()
            else:
                self._later_passes(plan, filler, tell, lambda: False)
        with self._catalogue.reading() as db:
            total = images.count(db)
            skipped = sum((Counter(row.skipped) for row in folders.every(db)), Counter[str]())
        problems, tally = Folders(self._context).problems().items, indexer.tally
        return IndexReport(
            total,
            tally.read,
            tally.described,
            tally.gone,
            offline,
            problems,
            damage,
            loaded,
            self.missing,
            dict(skipped.most_common()),
        )

    def _later_passes(self, plan: Plan, filler: Filler, tell: Report, gives_way: Callable[[], bool]) -> None:
        """The last to be asked for comes first."""
        missing = []
        for pair in reversed(self._context.profile().later):
            try:
                filler.fill(pair, tell, gives_way)
            except models.ModelError as error:
                if plan.words and pair.role == "text":
                    raise
                lack = "Searching by words" if pair.role == "text" else "Ranking"
                missing.append(f"{lack} needs {pair.descriptor.title}; everything else works. {error}")
        with self._catalogue.reading() as db:
            places = images.locations(db, list(filler.faults)[:NAMED_FAULTS])
        missing += [f"{files[0].path}: {filler.faults[image]}" for image, files in places.items() if files]
        self.missing = " ".join(missing) or None

    def _adopt_profile(self, plan: Plan, tell: Report, pool: WorkerPool) -> None:
        """Stored only once its first networks are at hand, so a failed download changes nothing."""
        current = self._context.profile_name()
        with self._catalogue.reading() as db:
            has_images = images.count(db) > 0
            away = [
                row.root
                for row in folders.every(db)
                if not row.online or not Path(from_text(row.root)).is_dir()
            ]
        wanted = profile_named(plan.profile or current)
        switching = wanted.described_with != profile_named(current).described_with
        if switching and has_images and away:
            raise ConflictError(f"Another profile reads every picture again, but {away[0]} is offline.")
        if switching:
            prepare_first_pass(wanted, self._context.runtime, tell, pool.check_stop)
        with self._catalogue.writing() as db:
            set_fact(db, "profile", plan.profile or current)
            if plan.words:
                set_fact(db, "words", "yes")

    def _absorb_inner_folders(self, outer: Row[Any]) -> None:
        with self._catalogue.writing() as db:
            for inner in folders.every(db):
                if Path(outer.root) in Path(inner.root).parents and folders.is_covered(
                    db, inner.id, outer.id
                ):
                    folders.remove(db, inner.id)

    def remove_folder(self, folder: Path) -> None:
        with self._locked(asking=True):
            with self._catalogue.writing() as db:
                known = {row.root: row.id for row in folders.every(db)}
                if (root := to_text(str(folder.resolve()))) not in known:
                    raise NotFoundError(
                        f"{root} is not one of the library's folders: {', '.join(known) or 'it has none'}."
                    )
                folders.remove(db, known[root])
            with self._catalogue.reading() as db:
                store, _ = open_for_writing(self._context.derived, self._context.profile(), db, verify=False)
            store.publish()


def _covering(db: Connection, folder: Path) -> Row[Any] | None:
    """The known folder that is this one, or else one that holds it."""
    holders = [row for row in folders.every(db) if folder.is_relative_to(from_text(row.root))]
    return max(holders, key=lambda row: len(row.root), default=None)


def _chosen_folders(db: Connection, plan: Plan) -> list[Row[Any]]:
    chosen = None
    if plan.folder:
        known = _covering(db, plan.folder.resolve())
        chosen = known.id if known else folders.add(db, to_text(str(plan.folder.resolve())))
    for row in folders.every(db):
        if plan.folder_keywords and chosen in (None, row.id) and not row.names_are_keywords:
            folders.use_names_as_keywords(db, row.id)
    return [row for row in folders.every(db) if chosen in (None, row.id)]
