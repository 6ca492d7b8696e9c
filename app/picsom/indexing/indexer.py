"""Bring a library up to date with its folders, publishing as it goes.

Each step writes the catalogue first and the arrays second. An image that a kill leaves with
no row is described again by the next run, exactly as after the arrays were lost altogether.
"""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from picsom import models
from picsom.files.scanning import Found, affected, from_text, scan, to_text
from picsom.indexing import reading
from picsom.indexing.changes import Changes, compare
from picsom.indexing.preparing import prepare_first_pass
from picsom.indexing.profiles import Profile
from picsom.indexing.progress import Meter, Report, in_steps
from picsom.indexing.reading import Failure, Job, Reading, Task
from picsom.indexing.recording import record
from picsom.indexing.training import Trainer
from picsom.indexing.worker_pool import WorkerPool
from picsom.settings import Settings
from picsom.storage import contents, folders, image_rows, images
from picsom.storage.array_store import ArrayStore
from picsom.storage.catalogue import Catalogue, chunks
from picsom.storage.snapshot import NO_ROW, Snapshot

Outcomes = list[tuple[Task, Reading | Failure]]

BATCH = 8
CRASHED = Failure("The decoder crashed or hung on this file.")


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
        self._job = Job(profile.first_pass, runtime, settings.decode_seconds if pool.is_separate else None)
        self._trainer = Trainer(catalogue, store, profile, settings, pool)
        self._at_start = self._snapshot()
        self._arrived: set[int] = set()
        self.tally = Tally()

    def _snapshot(self) -> Snapshot:
        with self._catalogue.reading() as db:
            return Snapshot(self._store, db)

    def _has_row(self, number: int) -> bool:
        return number in self._arrived or bool(self._at_start.rows_of([number])[0] != NO_ROW)

    def update(self, folder: Row[Any], *, retry: bool, changed: Collection[Path] | None = None) -> bool:
        """Returns whether the folder is online. With ``retry``, files that had a problem are read again.

        Given the paths that have ``changed``, the rest of the folder is not looked through.
        """
        root = Path(from_text(folder.root))
        only = affected(root, changed) if changed is not None else None
        if only == set():
            return folder.online
        changes = self._scan(folder, retry, only if folder.online else None)
        online = bool(changes.seen) or (only is not None and self._has_images(root))
        if online != folder.online:
            with self._catalogue.writing() as db:
                folders.set_online(db, folder.id, online)
        if not online:
            return False
        self.tally.read += len(changes.to_read)
        self._describe(folder, self._recognise(folder, changes.to_read))
        if changes.gone or changes.unreadable:
            self._record(
                folder,
                [(Task(Path(), path, folders.UNREAD), Failure(why)) for path, why in changes.unreadable],
            )
            with self._catalogue.writing() as db:
                folders.forget(db, folder.id, changes.gone)
            self.tally.gone += len(changes.gone)
            self._store.publish()
        return True

    def _has_images(self, root: Path) -> bool:
        return any(isinstance(entry, Found) for entry in scan(root, [self._settings.library]))

    def _scan(self, folder: Row[Any], retry: bool, only: set[str] | None) -> Changes:
        root = Path(from_text(folder.root))
        if not root.is_dir():
            return Changes()
        with self._catalogue.reading() as db:
            known = folders.stamps(db, folder.id, only and set(map(to_text, only)))
            again = set(folders.troubled(db, folder.id) if retry else ())
            rowless = images.other_than(db, self._at_start.numbers)
            again.update(file.path for files in images.locations(db, rowless).values() for file in files)
        meter = Meter(self._report, "Looking for pictures")

        def entries() -> Iterator[Any]:
            for chunk in chunks(scan(root, [self._settings.library], only), 1000):
                self._pool.check_stop()
                meter.advance(len(chunk))
                yield from chunk

        return compare(root, entries(), known, again)

    def _run(
        self, work: Callable[..., Sequence[Reading | Failure]], tasks: Sequence[Task], stage: str
    ) -> Iterator[Outcomes]:
        meter = Meter(self._report, stage, len(tasks))
        batches = chunks(tasks, max(1, min(BATCH, len(tasks) // self._pool.threads)))

        def outcomes() -> Iterator[tuple[Task, Reading | Failure]]:
            for task, outcome in self._pool.map_batches(partial(work, job=self._job), batches):
                meter.advance()
                yield task, outcome or CRASHED

        return in_steps(outcomes())

    def _recognise(self, folder: Row[Any], tasks: list[Task]) -> list[Task]:
        """Settle the files whose bytes are known, and return the rest. Only a known size can be one."""
        with self._catalogue.reading() as db:
            rows = image_rows.row_count(self._store)
            sizes = contents.known_sizes(db, {task.stamp[0] for task in tasks}) if rows else set()
        rest = [task for task in tasks if task.stamp[0] not in sizes]
        if len(rest) == len(tasks):
            return rest
        for step in self._run(
            reading.identify, [task for task in tasks if task.stamp[0] in sizes], "Recognising files"
        ):
            hashes = {task: found.content_hash for task, found in step if isinstance(found, Reading)}
            with self._catalogue.reading() as db:
                known = contents.images_of(db, hashes.values())
            settled = {
                task for task, key in hashes.items() if key in known and self._has_row(known[key].number)
            }
            self._record(folder, [(task, found) for task, found in step if task in settled])
            rest += [task for task, _ in step if task not in settled]
        return rest

    def _describe(self, folder: Row[Any], tasks: list[Task]) -> None:
        if not tasks:
            return
        prepare_first_pass(self._job.profile, self._job.runtime, self._report, self._pool.check_stop)
        with self._catalogue.reading() as db:
            before = folders.images_at(db, folder.id, (to_text(task.path) for task in tasks))
        pixels = {path: image.pixel_hash for path, image in before.items() if self._has_row(image.number)}
        tasks = [replace(task, described_pixels=pixels.get(to_text(task.path))) for task in tasks]
        # In random order, the first maps already stand for the whole folder.
        tasks.sort(key=lambda task: task.path)
        random.Random(0).shuffle(tasks)
        left = len(tasks)
        for step in self._run(reading.read, tasks, "Reading pictures"):
            self._record(folder, step)
            left -= len(step)
            self._trainer.train_while_filling(image_rows.row_count(self._store), left)

    def _record(self, folder: Row[Any], outcomes: Outcomes) -> None:
        with self._catalogue.writing() as db:
            arrivals = [
                arrival for arrival in record(db, folder, outcomes) if not self._has_row(arrival.number)
            ]
        if arrivals:
            image_rows.append(self._store, *zip(*arrivals, strict=True))
            self._arrived.update(arrival.number for arrival in arrivals)
            self.tally.described += len(arrivals)
            self._trainer.place_new_rows()
        self._store.publish()
