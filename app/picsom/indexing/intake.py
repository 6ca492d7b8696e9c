"""Take new and changed files into a library, publishing as it goes.

Whether an edited file keeps its image depends on where the old pixels are now. So edits wait until every
other file has been recorded, and the outcome does not depend on the order of files or folders.

Each step writes the catalogue first and the arrays second. An image that a kill leaves with no row, or
with an outdated one, is described again by the next run, exactly as after the arrays were lost altogether.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Connection, Row

from picsom.files.formats import may_decode_differently
from picsom.files.scanning import to_text
from picsom.indexing import identity, reading
from picsom.indexing.identity import Appearance
from picsom.indexing.preparing import prepare_first_pass
from picsom.indexing.progress import Meter, Report, in_steps
from picsom.indexing.reading import Failure, Job, Reading, Task
from picsom.indexing.recording import Outcomes, record
from picsom.indexing.training import Trainer
from picsom.indexing.worker_pool import WorkerPool
from picsom.storage import contents, folders, image_rows, images
from picsom.storage.array_store import ArrayStore
from picsom.storage.catalogue import Catalogue, chunks
from picsom.storage.snapshot import Snapshot

T = TypeVar("T")

BATCH = 8
CRASHED = Failure("The decoder crashed or hung on this file.")


class Intake:
    def __init__(
        self,
        catalogue: Catalogue,
        store: ArrayStore,
        job: Job,
        trainer: Trainer,
        pool: WorkerPool,
        report: Report,
    ) -> None:
        self._catalogue, self._store, self._job, self._trainer = catalogue, store, job, trainer
        self._pool, self._report = pool, report
        with catalogue.reading() as db:
            self.at_start = Snapshot(store, db)
        self._arrived: dict[int, str] = {}
        """The version of each image that has been given a row."""

    @property
    def described(self) -> int:
        return len(self._arrived)

    def take_in(self, tasks: list[Task]) -> None:
        if not tasks:
            return
        doubtful = self._misrendered(tasks)
        tasks = [*self._recognise([task for task in tasks if task not in doubtful]), *doubtful]
        replaced = {task: image for part in chunks(tasks) for task, image in self._replaced(part).items()}
        edits, others = self._compare(replaced | doubtful)
        others += [task for task in tasks if task not in replaced and task not in doubtful]
        # In random order, the first maps already stand for the whole folder.
        others.sort(key=_place)
        random.Random(0).shuffle(others)
        waiting = self._describe(others, "Reading pictures", set(edits.values()))
        for late in (edits, waiting):
            self._describe(sorted(late, key=_place), "Reading edited pictures")

    def _misrendered(self, tasks: Sequence[Task]) -> dict[Task, Row[Any]]:
        """Files that format 1, which stored no details, may have decoded wrongly."""
        with self._catalogue.reading() as db:
            held = _at_paths(
                db, folders.images_at, [task for task in tasks if may_decode_differently(task.path)]
            )
        return {task: image for task, image in held.items() if image.details is None}

    def _replaced(self, tasks: Sequence[Task]) -> dict[Task, Row[Any]]:
        """The files whose path has held other bytes, each with the image that it held last.

        A path that is new in its folder may have been in one that is now missing, and has moved here.
        """
        found: dict[Task, Row[Any]] = {}
        with self._catalogue.reading() as db:
            for away in (folder.id for folder in folders.every(db) if not folder.online):
                found |= _at_paths(db, folders.images_at, tasks, away)
            found |= _at_paths(db, folders.former_images_at, tasks)
            for task, held in _at_paths(db, folders.images_at, tasks).items():
                found[task] = held
                if (held.size, held.mtime_ns) == task.stamp[:2] and not held.problem:
                    del found[task]
        return found

    def _recognise(self, tasks: list[Task]) -> list[Task]:
        """Settle the files whose bytes are known, and return the rest. Only a known size can be one."""
        with self._catalogue.reading() as db:
            has_rows = image_rows.row_count(self._store) > 0
            sizes = contents.known_sizes(db, {task.stamp[0] for task in tasks}) if has_rows else set()
        rest = [task for task in tasks if task.stamp[0] not in sizes]
        for step in self._run(
            reading.identify, [task for task in tasks if task.stamp[0] in sizes], "Recognising files"
        ):
            hashes = {task: found.content_hash for task, found in step if isinstance(found, Reading)}
            with self._catalogue.reading() as db:
                known = contents.with_bytes(db, hashes.values())
            settled = self._described({task: known[key] for task, key in hashes.items() if key in known})
            self.record([(task, found) for task, found in step if task in settled])
            rest += [task for task, _ in step if task not in settled]
        return rest

    def _compare(self, previous: dict[Task, Row[Any]]) -> tuple[dict[Task, str], list[Task]]:
        """Settle the files whose pixels are known. Returns the edits with their hashes, and the rest."""
        rest: list[Task] = []
        unknown: dict[Task, tuple[str, Appearance]] = {}
        for step in self._run(reading.inspect, list(previous), "Comparing changed files"):
            read = {task: found for task, found in step if isinstance(found, Reading)}
            with self._catalogue.reading() as db:
                owners = contents.with_pixels(db, (found.pixel_hash for found in read.values()))
                same_bytes = contents.with_bytes(db, (found.content_hash for found in read.values()))
            twins = {}
            for task, found in read.items():
                known = same_bytes.get(found.content_hash)
                if twin := next(filter(contents.is_current, owners[found.pixel_hash]), None):
                    twins[task] = twin
                elif known and contents.is_current(known):  # the same bytes, decoded differently
                    rest.append(replace(task, edit_of=known.number if self._has_row(known) else None))
                else:
                    unknown[task] = (
                        found.pixel_hash,
                        Appearance(found.sketch, found.close_up, found.metadata.taken),
                    )
            settled = self._described(twins)
            self.record([(task, found) for task, found in step if task in settled or task not in read])
            rest += twins.keys() - settled
        edits = {}
        for task, is_edit in zip(unknown, self._are_edits(previous, unknown), strict=True):
            if is_edit:
                edits[replace(task, edit_of=previous[task].number)] = unknown[task][0]
            else:
                rest.append(task)
        return edits, rest

    def _are_edits(
        self, previous: dict[Task, Row[Any]], unknown: dict[Task, tuple[str, Appearance]]
    ) -> Iterator[bool]:
        if not unknown:
            return
        with self._catalogue.reading() as db:
            sketches = contents.sketches_of(db, {previous[task].number for task in unknown})

        def appearance(image: Row[Any]) -> Appearance:
            rows = self.at_start.described([image.number])
            thumbnail = self.at_start.image_rows.thumbnail(rows[0]) if len(rows) else None
            return Appearance(sketches.get(image.number), thumbnail, image.taken)

        pairs = ((appearance(previous[task]), new) for task, (_, new) in unknown.items())
        meter = Meter(self._report, "Recognising edited pictures", len(unknown))
        for is_edit in self._pool.map(identity.is_edit, pairs):
            meter.advance()
            yield is_edit

    def _describe(self, tasks: list[Task], stage: str, edited: Collection[str] | None = None) -> list[Task]:
        """Given the pixel hashes of the edits, returns the files that must wait for those."""
        if tasks:
            prepare_first_pass(self._job.profile, self._job.runtime, self._report, self._pool.check_stop)
        left, waiting = len(tasks), list[Task]()
        for step in self._run(reading.read, tasks, stage):
            late = set() if edited is None else self._depending_on_edits(step, edited)
            self.record([(task, found) for task, found in step if task not in late])
            waiting += late
            left -= len(step)
            self._trainer.train_while_filling(image_rows.row_count(self._store), left)
        return waiting

    def _depending_on_edits(self, step: Outcomes, edited: Collection[str]) -> set[Task]:
        """The copies of an edited file, and the files that bring back what an image was before an edit."""
        pixels = {task: found.pixel_hash for task, found in step if isinstance(found, Reading)}
        with self._catalogue.reading() as db:
            owners = contents.with_pixels(db, pixels.values())
        former = {key for key, rows in owners.items() if not any(map(contents.is_current, rows))}
        return {task for task, key in pixels.items() if key in edited or key in former}

    def _described(self, known: dict[Task, Row[Any]]) -> set[Task]:
        """The files whose image still has their pixels, and has a row."""
        current = {task: image for task, image in known.items() if contents.is_current(image)}
        with self._catalogue.reading() as db:
            jpegs = images.records(db, {image.merged_into for image in current.values() if image.merged_into})
        return {task for task, image in current.items() if self._has_row(jpegs.get(image.merged_into, image))}

    def _has_row(self, image: Row[Any]) -> bool:
        if image.number in self._arrived:
            return self._arrived[image.number] == images.version(image)
        return self.at_start.has_row(image)

    def _run(
        self, work: Callable[..., Sequence[Reading | Failure]], tasks: Sequence[Task], stage: str
    ) -> Iterator[Outcomes]:
        if not tasks:
            return
        meter = Meter(self._report, stage, len(tasks))
        batches = chunks(tasks, max(1, min(BATCH, len(tasks) // self._pool.threads)))

        def outcomes() -> Iterator[tuple[Task, Reading | Failure]]:
            for task, outcome in self._pool.map_batches(partial(work, job=self._job), batches):
                meter.advance()
                yield task, outcome or CRASHED

        yield from in_steps(outcomes())

    def record(self, outcomes: Outcomes) -> None:
        if not outcomes:
            return
        with self._catalogue.writing() as db:
            groups = _by_folder(outcomes, lambda outcome: outcome[0])
            arrivals = {
                image.number: (images.version(image), packed)
                for folder in folders.every(db)
                if folder.id in groups
                for image, packed in record(db, folder, groups[folder.id])
                if not self._has_row(image)
            }
        if arrivals:
            versions, rows = zip(*arrivals.values(), strict=True)
            image_rows.append(self._store, list(arrivals), versions, rows)
            self._arrived |= zip(arrivals, versions, strict=True)
            self._trainer.place_new_rows()
        self._store.publish()


def _place(task: Task) -> tuple[int, str]:
    return task.folder, task.path


def _by_folder(items: Iterable[T], task_of: Callable[[T], Task]) -> dict[int, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[task_of(item).folder].append(item)
    return groups


def _at_paths(
    db: Connection,
    look_up: Callable[[Connection, int, Iterable[str]], dict[str, Row[Any]]],
    tasks: Sequence[Task],
    elsewhere: int | None = None,
) -> dict[Task, Row[Any]]:
    """At each one's path in its own folder, or ``elsewhere``."""
    found: dict[Task, Row[Any]] = {}
    for folder, own in _by_folder(tasks, lambda task: task).items():
        paths = {to_text(task.path): task for task in own}
        found |= {paths[path]: image for path, image in look_up(db, elsewhere or folder, paths).items()}
    return found
