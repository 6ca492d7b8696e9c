"""How many images each keyword has. Only the keywords that have changed are counted again."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from picsom.storage.images import PRESENT, absent
from picsom.storage.keywords import HELD
from picsom.storage.tables import images, keywords, taggings

COVER_CHOICES = 30

_OF_KEYWORD = (taggings.c.keyword == bindparam("keyword")) & HELD
_HELD = select(func.count()).where(_OF_KEYWORD)
_ON_ABSENT = (
    select(taggings.c.keyword, func.count())
    .where(HELD, taggings.c.image.in_(select(images.c.number).where(images.c.first_path.is_(None))))
    .group_by(taggings.c.keyword + 0, taggings.c.keyword)  # or SQLite would walk all taggings, in key order
)
_CHOICES = (
    select(images.c.number, images.c.id)
    .join_from(taggings, images)
    .where(_OF_KEYWORD, PRESENT)
    .order_by(taggings.c.image)
    .limit(COVER_CHOICES)
    .subquery()
)
# The image with the fewest other keywords is the likeliest to show this one.
_COMPANY = select(func.count()).where(taggings.c.image == _CHOICES.c.number, HELD).scalar_subquery()
_COVER = select(_CHOICES).order_by(_COMPANY, _CHOICES.c.id).limit(1)


@dataclass(frozen=True)
class KeywordInfo:
    name: str
    images: int
    cover: str
    """The id of one of its images."""


class _Known(NamedTuple):
    revision: int
    held: int
    """Images that have no file just now included."""
    cover_number: int | None = None
    cover: str = ""


class KeywordCounts:
    def __init__(self) -> None:
        self._known: dict[int, _Known] = {}

    def current(self, db: Connection) -> list[KeywordInfo]:
        """The keywords in use, the commonest first."""
        no_covers, away = {None, *absent(db)}, dict(db.execute(_ON_ABSENT).all())
        counted = []
        for keyword in db.execute(select(keywords).order_by(keywords.c.key)).all():
            known, which = self._known.get(keyword.id), {"keyword": keyword.id}
            if known is None or known.revision != keyword.revision:
                known = _Known(keyword.revision, db.execute(_HELD, which).scalar_one())
            if (present := known.held - away.get(keyword.id, 0)) > 0:
                if known.cover_number in no_covers and (cover := db.execute(_COVER, which).first()):
                    known = known._replace(cover_number=cover.number, cover=cover.id)
                counted.append(KeywordInfo(keyword.name, present, known.cover))
            self._known[keyword.id] = known
        return sorted(counted, key=lambda each: -each.images)
