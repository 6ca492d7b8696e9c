"""Bring a library up to date with its folders: take in what has changed, and forget what has gone."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from picsom import models
from picsom.files.scanning import Found, affected, from_text, scan, to_text
from picsom.indexing import upgrading
from picsom.indexing.changes import Changes, compare
from picsom.indexing.intake import Intake
from picsom.indexing.profiles import Profile
from picsom.indexing.progress import Meter, Report
from picsom.indexing.reading import Failure, Job, Task
from picsom.indexing.training import Trainer
from picsom.indexing.worker_pool import WorkerPool
from picsom.settings import Settings
from picsom.storage import folders, images
from picsom.storage.array_store import ArrayStore
from picsom.storage.catalogue import Catalogue, chunks

MOST_SKIPPED_KINDS = 100


@dataclass
class Tally:
    read: int = 0
    """Files that were new or had changed."""
    described: int = 0
    gone: int = 0


class Indexer:
    """One run. The caller holds the library's lock."""

    def __init__(
        self,
        catalogue: Catalogue,
        store: ArrayStore,
        profile: Profile,
        settings: Settings,
        pool: WorkerPool,
        report: Report,
    ) -> None:
        self._catalogue, self._store, self._pool, self._report = catalogue, store, pool, report
        self._settings = settings
        runtime = models.Runtime(settings.models, 1, settings.device)
        job = Job(profile.first_pass, runtime, settings.decode_seconds if pool.is_separate else None)
        trainer = Trainer(catalogue, store, profile, settings, pool)
        self._intake = Intake(catalogue, store, job, trainer, pool, report)
        self.tally = Tally()

    def update_all(
        self, chosen: Sequence[Row[Any]], *, retry: bool, changed: Collection[Path] | None = None
    ) -> list[str]:
        """Returns the roots of those that are offline. With ``retry``, files with a problem are read again.

        Given the paths that have ``changed``, the rest of the folders is not looked through.
        """
        upgrading.catch_up(self._catalogue, self._intake.at_start, self._pool, self._report)
        self._notice_missing_folders()
        online = {
            folder.id: changes for folder in chosen if (changes := self._changes(folder, retry, changed))
        }
        tasks = [task for changes in online.values() for task in changes.to_read]
        self._intake.take_in(tasks)
        self.tally.read += len(tasks)
        self.tally.described = self._intake.described
        for folder, changes in online.items():
            self._intake.record(
                [
                    (Task(folder, Path(), path, folders.UNREAD), Failure(why))
                    for path, why in changes.unreadable
                ]
            )
            if changes.gone:
                with self._catalogue.writing() as db:
                    folders.forget(db, folder, changes.gone)
                self.tally.gone += len(changes.gone)
                self._store.publish()
        return [folder.root for folder in chosen if folder.id not in online]

    def _notice_missing_folders(self) -> None:
        """Among those that are not looked through, too: one of them may be what has moved here."""
        with self._catalogue.reading() as db:
            online = [folder for folder in folders.every(db) if folder.online]
        for folder in online:
            if not os.path.isdir(from_text(folder.root)):
                self._set_online(folder.id, False)

    def _set_online(self, folder: int, online: bool) -> None:
        with self._catalogue.writing() as db:
            folders.set_online(db, folder, online)

    def _changes(self, folder: Row[Any], retry: bool, changed: Collection[Path] | None) -> Changes | None:
        """None if the folder is offline."""
        root = Path(from_text(folder.root))
        if not root.is_dir():
            return None
        only = affected(root, changed) if changed is not None else None
        if only == set():
            return Changes() if folder.online else None
        changes = self._scan(folder.id, root, retry, only if folder.online else None)
        online = bool(changes.seen) or (only is not None and self._has_images(root))
        if online != folder.online:
            self._set_online(folder.id, online)
        if changes.skipped not in (None, folder.skipped or {}):
            with self._catalogue.writing() as db:
                folders.set_skipped(db, folder.id, changes.skipped or {})
        return changes if online else None

    def _has_images(self, root: Path) -> bool:
        return any(isinstance(entry, Found) for entry in scan(root, [self._settings.library]))

    def _scan(self, folder: int, root: Path, retry: bool, only: set[str] | None) -> Changes:
        with self._catalogue.reading() as db:
            known = folders.stamps(db, folder, only and set(map(to_text, only)))
            again = set(folders.troubled(db, folder) if retry else ())
            rowless = images.locations(db, self._intake.at_start.waiting(db))
            again.update(file.path for files in rowless.values() for file in files if file.folder == folder)
        meter, skipped = Meter(self._report, "Looking for pictures"), Counter[str]()

        def entries() -> Iterator[Any]:
            for chunk in chunks(scan(root, [self._settings.library], only, skipped), 1000):
                self._pool.check_stop()
                meter.advance(len(chunk))
                yield from chunk

        changes = compare(folder, root, entries(), known, again)
        if only is None:
            changes.skipped = dict(skipped.most_common(MOST_SKIPPED_KINDS))
        return changes
