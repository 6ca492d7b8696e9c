"""The user's word on whether a keyword names something that can be seen."""

from sqlalchemy import Connection, select

from picsom.storage.history import Recording
from picsom.storage.tables import visibility


def overrides(db: Connection) -> dict[int, bool]:
    """By keyword."""
    return {row.keyword: row.visible for row in db.execute(select(visibility))}


def override(change: Recording, keyword: int, visible: bool | None) -> None:
    """None takes it back."""
    if visible is None:
        change.delete(visibility, visibility.c.keyword == keyword)
    else:
        change.put(visibility, [{"keyword": keyword, "visible": visible}])
