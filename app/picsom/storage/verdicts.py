"""A user's yes or no on whether a keyword names a part of an image."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from picsom.storage.history import Recording
from picsom.storage.tables import verdicts


def of_keyword(db: Connection, keyword: int) -> Sequence[Row[Any]]:
    """The ``id``, ``image``, ``accepted`` and ``mask`` of each, the oldest first."""
    return db.execute(select(verdicts).where(verdicts.c.keyword == keyword).order_by(verdicts.c.id)).all()


def add(change: Recording, keyword: int, image: int, masks: Sequence[bytes], accepted: bool) -> None:
    change.add(
        verdicts, [{"keyword": keyword, "image": image, "mask": mask, "accepted": accepted} for mask in masks]
    )


def remove(change: Recording, ids: Sequence[int]) -> None:
    change.delete(verdicts, verdicts.c.id.in_(ids))
