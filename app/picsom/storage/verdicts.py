"""A user's yes or no on whether a keyword names a part of an image."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from picsom.storage import keywords
from picsom.storage.tables import verdicts


def of_keyword(db: Connection, keyword: int) -> Sequence[Row[Any]]:
    """The ``image``, ``accepted`` and ``mask`` of each, the oldest first."""
    return db.execute(select(verdicts).where(verdicts.c.keyword == keyword).order_by(verdicts.c.id)).all()


def record(db: Connection, keyword: int, image: int, mask: bytes, accepted: bool | None) -> None:
    """Replace the verdict on this very mask. None takes it back."""
    db.execute(delete(verdicts).filter_by(keyword=keyword, image=image, mask=mask))
    if accepted is not None:
        db.execute(insert(verdicts).values(keyword=keyword, image=image, mask=mask, accepted=accepted))
    keywords.touch(db, [keyword])
