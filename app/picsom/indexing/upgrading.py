"""Give the images of format 1 what is now stored with each: a sketch, and search terms."""

from collections.abc import Sequence

from picsom.files.decoding import decode
from picsom.indexing import likeness
from picsom.indexing.progress import Meter, Report
from picsom.indexing.worker_pool import WorkerPool
from picsom.storage import contents, search_terms
from picsom.storage.catalogue import Catalogue, chunks, fact, set_fact
from picsom.storage.snapshot import Snapshot

DONE = "sketched"
STEP, BATCH = 2000, 100


def catch_up(catalogue: Catalogue, snapshot: Snapshot, pool: WorkerPool, report: Report) -> None:
    """From their thumbnails: the files may be offline, or already edited."""
    with catalogue.reading() as db:
        if fact(db, DONE):
            return
        numbers = contents.unsketched(db)
    if numbers:
        meter = Meter(report, "Upgrading the library", len(numbers))
        for step in chunks(numbers, STEP):
            rows = snapshot.described(step)
            batches = chunks(map(snapshot.image_rows.thumbnail, rows.tolist()), BATCH)
            sketches = [sketch for batch in pool.map(_sketches, batches) for sketch in batch]
            with catalogue.writing() as db:
                contents.put_sketches(db, dict(zip(snapshot.numbers[rows].tolist(), sketches, strict=True)))
                search_terms.refresh(db, step)
            meter.advance(len(step))
    with catalogue.writing() as db:
        set_fact(db, DONE, "yes")


def _sketches(thumbnails: Sequence[bytes]) -> list[bytes]:
    return [likeness.sketch(decode(jpeg, 2 * likeness.SKETCH_SIDE).image) for jpeg in thumbnails]
