"""What the review queue reads from the catalogue."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, func, select

from picsom.storage import keyword_tree
from picsom.storage.catalogue import chunks, fact
from picsom.storage.images import PRESENT
from picsom.storage.keyword_tree import Keyword
from picsom.storage.keywords import HELD
from picsom.storage.tables import facts, images, keywords, taggings
from picsom.storage.taggings import holds, on_images
from picsom.storage.writer import Writer

LATEST_PREDICTIONS = 100
REVIEWED_UP_TO = "reviewed_up_to"
"""The number of the newest image at the last review."""


def terms(db: Connection) -> list[Keyword]:
    """The keywords to ask about. One that only groups others, such as "Places", is none."""
    own = select(taggings).where(taggings.c.keyword == keywords.c.id).exists()
    tree, used = keyword_tree.load(db), set(db.scalars(select(keywords.c.id).where(own)))
    return [keyword for keyword in tree if keyword.id in used or not tree.children(keyword.id)]


def confirmed_members(db: Connection, keyword: int) -> list[int]:
    """Without the model's own suggestions, from which it would only learn to agree with itself."""
    covered = keyword_tree.load(db).covers(keyword)
    statement = select(taggings.c.image).where(covered, taggings.c.accepted, taggings.c.source != "model")
    return sorted(set(db.scalars(statement).all()))


def predictions(db: Connection, keyword: int) -> list[tuple[float, bool]]:
    """For the questions that were answered, the model's probability beforehand and the answer."""
    statement = select(taggings.c.probability, taggings.c.accepted).where(
        taggings.c.keyword == keyword, taggings.c.source == "person", taggings.c.probability.is_not(None)
    )
    latest = statement.order_by(taggings.c.made.desc(), taggings.c.image).limit(LATEST_PREDICTIONS)
    return [(probability, accepted) for probability, accepted in db.execute(latest)]


def confirmed_keywords(db: Connection, numbers: Iterable[int]) -> dict[int, set[int]]:
    statement = select(taggings.c.image, taggings.c.keyword).where(HELD, taggings.c.source != "model")
    found = defaultdict(set)
    for chunk in chunks(numbers):
        for image, keyword in db.execute(statement.where(taggings.c.image.in_(chunk))).all():
            found[image].add(keyword)
    return found


def decisions(db: Connection, pairs: Sequence[tuple[int, int]]) -> list[bool | None]:
    """What holds for each of a keyword's id and an image's number."""
    tree, said = keyword_tree.load(db), on_images(Writer(db), {image for _, image in pairs})
    return [holds(said[image], keyword, tree.lineage) for keyword, image in pairs]


def reviewed_up_to(db: Connection) -> int | None:
    """None before the first review."""
    return None if (number := fact(db, REVIEWED_UP_TO)) is None else int(number)


def arrivals(db: Connection) -> int:
    if (number := reviewed_up_to(db)) is None:
        return 0
    return db.scalars(select(func.count()).where(images.c.number > number, PRESENT)).one()


def set_reviewed(writer: Writer) -> None:
    newest = writer.db.scalar(select(func.max(images.c.number))) or 0
    writer.put(facts, [{"name": REVIEWED_UP_TO, "value": str(newest)}], separable=True)
