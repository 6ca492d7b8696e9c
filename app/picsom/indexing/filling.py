"""The later passes: fill one more pair of spaces from the stored thumbnails and segments.

No original is read, so folders that are offline are filled too. Rows are filled in their order.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

from PIL import Image

from picsom.files.decoding import decode
from picsom.indexing.describing import THUMBNAIL_SIDE, describe_segmented, isolating_faults, packed_vectors
from picsom.indexing.preparing import prepare
from picsom.indexing.profiles import Profile, SpacePair
from picsom.indexing.progress import Meter, Report, in_steps
from picsom.indexing.training import Trainer
from picsom.indexing.worker_pool import WorkerPool
from picsom.models import Runtime
from picsom.relevance.index import SpaceKey
from picsom.segmentation import Segmentation
from picsom.storage import image_rows
from picsom.storage.array_store import ArrayStore
from picsom.storage.catalogue import chunks

Stored = tuple[bytes, Segmentation]
"""A thumbnail, and the segments of its image."""

BATCH = 8
BLANK = Image.new("RGB", (1, 1), "grey")


def _describe(
    batch: Sequence[Stored], pair: SpacePair, profile: Profile, runtime: Runtime
) -> list[tuple[image_rows.Columns, str | None]]:
    """Each row's vectors, and its fault. Rows have no gaps, so one that fails is described as a blank."""

    def columns(images: Sequence[Image.Image], trees: Sequence[Segmentation]) -> list[image_rows.Columns]:
        return [
            packed_vectors(one, profile) for one in describe_segmented(images, trees, pair, profile, runtime)
        ]

    def work(part: Sequence[Stored]) -> list[image_rows.Columns]:
        return columns([decode(jpeg, THUMBNAIL_SIDE).image for jpeg, _ in part], [tree for _, tree in part])

    return [
        (columns([BLANK], [tree])[0], outcome) if isinstance(outcome, str) else (outcome, None)
        for (_, tree), outcome in zip(batch, isolating_faults(work, batch), strict=True)
    ]


class _GivingWayError(Exception):
    """Leaves a pass, or its download, for other work."""


class Filler:
    """The caller holds the library's lock."""

    def __init__(
        self, store: ArrayStore, profile: Profile, runtime: Runtime, trainer: Trainer, pool: WorkerPool
    ) -> None:
        self._store, self._profile, self._runtime = store, profile, runtime
        self._trainer, self._pool = trainer, pool
        self.faults: dict[int, str] = {}
        """Why an image could not be described, by its number."""

    def fill(self, pair: SpacePair, report: Report, gives_way: Callable[[], bool]) -> None:
        """Until every row has the pair and its maps are trained, or until it ``gives_way`` to other work."""

        def check_stop() -> None:
            self._pool.check_stop()
            if gives_way():
                raise _GivingWayError

        stored = image_rows.ImageRows(self._store)
        done = image_rows.vector_count(self._store, SpaceKey(pair.name, "images"))
        if done < len(stored):
            with suppress(_GivingWayError):
                self._fill(pair, stored, done, report, check_stop)

    def _fill(
        self,
        pair: SpacePair,
        stored: image_rows.ImageRows,
        done: int,
        report: Report,
        check_stop: Callable[[], None],
    ) -> None:
        check_stop()
        if pair.descriptor.network:
            prepare(pair.descriptor.network, self._runtime, report, check_stop)
        rows = range(done, len(stored))
        stage = "Adding words" if pair.role == "text" else f"Adding {pair.descriptor.title}"
        for step in in_steps(self._described(pair, stored, rows, Meter(report, stage, len(rows)))):
            image_rows.append_columns(self._store, step)
            self._trainer.place_new_rows()
            self._store.publish()
            done += len(step)
            self._trainer.train_while_filling(done, len(stored) - done)
            check_stop()
        self._trainer.train_due(None, report)

    def _described(
        self, pair: SpacePair, stored: image_rows.ImageRows, rows: range, meter: Meter
    ) -> Iterator[image_rows.Columns]:
        work = partial(_describe, pair=pair, profile=self._profile, runtime=self._runtime)
        inputs = ((stored.thumbnail(row), stored.segmentation(row)) for row in rows)
        size = max(1, min(BATCH, len(rows) // self._pool.threads))
        outcomes = chain.from_iterable(self._pool.map(work, chunks(inputs, size)))
        for row, (columns, fault) in zip(rows, outcomes, strict=True):
            if fault:
                self.faults[int(stored.numbers[row])] = f"{pair.descriptor.title}: {fault}"
            meter.advance()
            yield columns
