"""Read which images have which keywords. An image that has a keyword is a member of its ancestors too."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Select, func, select

from picsom.storage import keyword_tree
from picsom.storage.catalogue import chunks, fact
from picsom.storage.keyword_counts import REVISION
from picsom.storage.keyword_tree import Keyword
from picsom.storage.tables import images, keyword_counts, keywords, taggings

Source = Literal["file", "folder", "sheet", "person", "model"]
"""What made a tagging. A model's is a suggestion that was accepted in bulk."""

HELD = taggings.c.accepted & taggings.c.keyword.not_in(select(keywords.c.id).where(keywords.c.retired))
COVER_CHOICES = 30
_PRESENT = images.c.first_path.is_not(None)


class Tagging(NamedTuple):
    keyword: Keyword
    source: Source
    made: datetime | None
    probability: float | None


def find(db: Connection, name: str) -> Keyword:
    """By its whole path, an ending or a synonym that is unique, or a former name."""
    return keyword_tree.load(db).find(name)


def _members(db: Connection, keyword: int) -> Select[Any]:
    """An image comes once for each of its keywords in the subtree."""
    return select(taggings.c.image).where(keyword_tree.load(db).covers(keyword), taggings.c.accepted)


def members(db: Connection, keyword: int) -> list[int]:
    return sorted(set(db.scalars(_members(db, keyword)).all()))


def members_among(db: Connection, keyword: int, numbers: Iterable[int]) -> set[int]:
    tree = keyword_tree.load(db)
    on_images = listed_on(db, numbers).items()
    return {image for image, listed in on_images if any(keyword in tree.lineage(each.id) for each in listed)}


def members_without(db: Connection, keyword: int, excluded: int, limit: int) -> list[int]:
    """The first images that have one keyword and not another."""
    own = _members(db, keyword).subquery()
    both = _members(db, excluded).where(taggings.c.image == own.c.image).exists()
    return list(db.scalars(select(own.c.image).where(~both).distinct().order_by(own.c.image).limit(limit)))


def first_in_use(db: Connection, limit: int) -> list[int]:
    """Of the keywords that images have themselves, not through a child."""
    own = select(taggings).where(taggings.c.keyword == keywords.c.id, taggings.c.accepted).exists()
    in_use = set(db.scalars(select(keywords.c.id).where(own)))
    return list(islice((keyword.id for keyword in keyword_tree.load(db) if keyword.id in in_use), limit))


def rejections(db: Connection, keyword: int, *, present: bool = False) -> list[int]:
    """The images that were said not to have it, or an ancestor of it."""
    lineage = keyword_tree.load(db).lineage(keyword)
    statement = select(taggings.c.image).where(taggings.c.keyword.in_(lineage), ~taggings.c.accepted)
    said = set(db.scalars(statement.join(images).where(_PRESENT) if present else statement))
    return sorted(said - members_among(db, keyword, said))


def taggings_on(db: Connection, numbers: Iterable[int]) -> dict[int, list[Tagging]]:
    """Each image's own keywords, by name."""
    statement = select(*taggings.c["image", "keyword", "source", "made", "probability"]).where(
        taggings.c.accepted
    )
    rows = [
        row
        for chunk in chunks(numbers)
        for row in db.execute(statement.where(taggings.c.image.in_(chunk))).all()
    ]
    tree, found = keyword_tree.load(db), defaultdict(list)
    for image, keyword, source, made, probability in rows:
        if keyword in tree:
            found[image].append(Tagging(tree[keyword], source, made, probability))
    for own in found.values():
        own.sort(key=lambda tagging: tagging.keyword.name.casefold())
    return found


def listed_on(db: Connection, numbers: Iterable[int]) -> dict[int, list[Keyword]]:
    on_images = taggings_on(db, numbers).items()
    return defaultdict(list, {image: [tagging.keyword for tagging in own] for image, own in on_images})


def cover(db: Connection, keyword: int) -> str | None:
    """The id of one of its images. That with the fewest other keywords is the likeliest to show this one."""
    present = _members(db, keyword).join(images).where(_PRESENT)
    choices = present.add_columns(images.c.id).order_by(*taggings.primary_key).limit(COVER_CHOICES).subquery()
    company = select(func.count()).where(taggings.c.image == choices.c.image, taggings.c.accepted)
    return db.scalar(select(choices.c.id).order_by(company.scalar_subquery(), choices.c.id).limit(1))


def revision(db: Connection) -> int:
    """Grows with each change to any keyword."""
    return int(fact(db, REVISION) or 0)


def revisions(db: Connection, ids: Sequence[int]) -> tuple[tuple[int, int], ...]:
    """Each keyword's id with a number that grows with each change to it or a descendant."""
    statement = select(keyword_counts.c.keyword, keyword_counts.c.revision).order_by(keyword_counts.c.keyword)
    found = (
        db.execute(statement.where(keyword_counts.c.keyword.in_(chunk))) for chunk in chunks(sorted(ids))
    )
    return tuple((keyword, revision) for rows in found for keyword, revision in rows)
