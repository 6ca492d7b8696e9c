"""Outlines that people have mended or approved, as pixels."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from sqlalchemy import Connection, Row, func, select

from picsom.arrays import Bools
from picsom.files.shapes import Instance, PackedInstance, Shape
from picsom.storage.catalogue import chunks, now
from picsom.storage.history import Recording
from picsom.storage.tables import outlines, verdicts
from picsom.storage.writer import Writer

StoredState = Literal["mended", "approved", "outdated"]
"""An outline is outdated when its image has since been cropped or turned."""

_APPROVED = outlines.c.state == "approved"


def on_image(db: Connection, image: int) -> dict[int, Row[Any]]:
    """By keyword."""
    return {row.keyword: row for row in db.execute(select(outlines).filter_by(image=image))}


def states(db: Connection, keyword: int, images: Iterable[int]) -> dict[int, StoredState]:
    statement = select(outlines.c.image, outlines.c.state).filter_by(keyword=keyword)
    return {
        image: state
        for chunk in chunks(images)
        for image, state in db.execute(statement.where(outlines.c.image.in_(chunk)))
    }


def approved_images(db: Connection, keyword: int) -> Sequence[int]:
    return db.scalars(select(outlines.c.image).where(outlines.c.keyword == keyword, _APPROVED)).all()


def latest_approved(db: Connection, keyword: int, limit: int) -> Sequence[Row[Any]]:
    """The oldest of them first."""
    statement = select(outlines).where(outlines.c.keyword == keyword, _APPROVED)
    return db.execute(statement.order_by(outlines.c.made.desc(), outlines.c.image).limit(limit)).all()[::-1]


def corrected_count(db: Connection, keyword: int) -> int:
    """How many images have a person's verdict or outline. Imported outlines are no corrections."""
    judged = select(verdicts.c.image).filter_by(keyword=keyword)
    corrected = judged.union(select(outlines.c.image).filter_by(keyword=keyword, imported=False))
    return db.execute(select(func.count()).select_from(corrected.subquery())).scalar_one()


def put(
    change: Recording, keyword: int, image: int, state: StoredState, objects: list[PackedInstance]
) -> None:
    change.put(outlines, [_values(keyword, image, state, objects, imported=False)])


def clear(change: Recording, keyword: int, images: Sequence[int] | None) -> None:
    """Verdicts go too. Imported outlines go only from images that are named."""
    if images is None:
        change.delete(verdicts, verdicts.c.keyword == keyword)
        change.delete(outlines, outlines.c.keyword == keyword, ~outlines.c.imported)
    for chunk in chunks(images or ()):
        for table in verdicts, outlines:
            change.delete(table, table.c.keyword == keyword, table.c.image.in_(chunk))


def take_in(change: Recording, drawn: dict[int, dict[int, list[PackedInstance]]]) -> None:
    """Store a file's outlines, by keyword and image, as approved. One that is stored already holds."""
    for keyword, by_image in drawn.items():
        new = by_image.keys() - states(change.db, keyword, by_image).keys()
        rows = [_values(keyword, image, "approved", by_image[image], imported=True) for image in new]
        change.add(outlines, rows, separable=True)


def carry_over(db: Connection, image: int, warp: Callable[[Bools], Bools]) -> None:
    """Let the outlines follow an image that was cropped or turned, and ask for a new look at them."""
    for keyword, row in on_image(db, image).items():
        moved = [
            Instance(Shape.of(warp(Shape.decoded(packed).mask())), packed["score"], packed["crowd"])
            for packed in row.objects
        ]
        objects = [instance.packed() for instance in moved if instance.shape.area]
        values = _values(keyword, image, "outdated", objects, imported=row.imported)
        Writer(db).put(outlines, [values])


def _values(
    keyword: int, image: int, state: StoredState, objects: list[PackedInstance], *, imported: bool
) -> dict[str, Any]:
    return {
        "keyword": keyword,
        "image": image,
        "state": state,
        "objects": objects,
        "imported": imported,
        "made": now(),
    }
