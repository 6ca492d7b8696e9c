"""Keep each keyword's count and revision in step with the writes, so that listing them counts nothing.

A count is of the images that have a file, and have the keyword or a descendant of it. Each write adjusts it,
at a cost that follows the images concerned and not the library.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain

from sqlalchemy import Connection, Table, distinct, exists, func, select

from picsom.storage import keyword_tree
from picsom.storage.catalogue import advance, chunks, one_of, upsert
from picsom.storage.keyword_tree import KeywordTree
from picsom.storage.rows import Transition
from picsom.storage.tables import images, keyword_counts, keywords, taggings

REVISION = "keyword_revision"

_PRESENT = images.c.first_path.is_not(None)
_ACCEPTED = select(taggings.c.image, taggings.c.keyword).where(taggings.c.accepted)
_COUNT = (
    select(func.count(distinct(taggings.c.image)))
    .join_from(taggings, images)
    .where(taggings.c.accepted, _PRESENT)
)


def every(db: Connection) -> dict[int, int]:
    return Counter(dict(db.execute(select(keyword_counts.c.keyword, keyword_counts.c.images)).all()))


def of(db: Connection, keyword: int) -> int:
    return db.scalar(select(keyword_counts.c.images).where(keyword_counts.c.keyword == keyword)) or 0


@contextmanager
def following_files(db: Connection, numbers: Sequence[int]) -> Iterator[None]:
    """Around a write that may give these images their first file, or take their last."""
    before = _present(db, numbers)
    yield
    after = _present(db, numbers)
    if on_images := _keywords_on(db, before ^ after):
        came, went = ([own for image, own in on_images.items() if image in each] for each in (after, before))
        _store(db, _growth(keyword_tree.load(db), came, went))


def follow(db: Connection, table: Table, transitions: Sequence[Transition]) -> None:
    """Call after each write, before the next."""
    if not transitions:
        return
    if table is taggings:
        _follow_taggings(db, transitions)
    elif table is keywords:
        _follow_tree(db, transitions)
    elif columns := [key.parent.name for key in table.foreign_keys if key.column.table is keywords]:
        touch(db, {row[name] for row in chain(*transitions) if row for name in columns})


def touch(db: Connection, ids: Iterable[int]) -> None:
    """Say that something has changed about these keywords, other than which images have them."""
    tree = keyword_tree.load(db)
    _store(db, {each: 0 for keyword in ids for each in tree.lineage(keyword)})


def rebuild(db: Connection) -> None:
    """For rows that were not written through a ``Writer``."""
    keyword_tree.invalidate(db)
    tree = keyword_tree.load(db)
    _recount(db, tree, [keyword.id for keyword in tree])


def _follow_taggings(db: Connection, transitions: Sequence[Transition]) -> None:
    written = [row for before, after in transitions if (row := after or before)]
    numbers = {row["image"] for row in written}
    present = _present(db, numbers)
    now = _keywords_on(db, numbers)
    earlier = {image: set(now[image]) for image in numbers}
    for row, (before, _) in zip(written, transitions, strict=True):
        held = earlier[row["image"]]
        (held.add if before and before["accepted"] else held.discard)(row["keyword"])
    tree = keyword_tree.load(db)
    growth = _growth(tree, (now[image] for image in present), (earlier[image] for image in present))
    own = {row["keyword"] for row in written}
    # A rejection holds for the descendants too.
    rejected = {row["keyword"] for row in chain(*transitions) if row and not row["accepted"]}
    touched = {*chain(*map(tree.lineage, own)), *chain(*map(tree.subtree, rejected))}
    _store(db, {keyword: growth[keyword] for keyword in touched})


def _follow_tree(db: Connection, transitions: Sequence[Transition]) -> None:
    keyword_tree.invalidate(db)
    tree = keyword_tree.load(db)
    earlier = {before["id"]: before for before, after in transitions if before and after}

    def earlier_lineage(keyword: int) -> set[int]:
        found: set[int] = set()
        above: int | None = keyword
        while above is not None:
            row = earlier.get(above)
            if above in found or (row["retired"] if row else above not in tree):
                return set()
            found.add(above)
            above = row["parent"] if row else tree[above].parent
        return found

    # No image has a keyword at the moment when its row comes or goes.
    written = [after["id"] for _, after in transitions if after]
    gained: dict[int, set[int]] = defaultdict(set)
    lost: dict[int, set[int]] = defaultdict(set)
    for keyword in {*earlier, *chain(*map(tree.subtree, earlier))}:
        old, new = earlier_lineage(keyword), set(tree.lineage(keyword))
        for ancestor in old ^ new:
            (gained if ancestor in new else lost)[ancestor].add(keyword)
    revived = {keyword for keyword, own in gained.items() if keyword in own}
    growth = dict.fromkeys(chain(*map(tree.subtree, written)), 0)
    for keyword in filter(tree.__contains__, {*gained, *lost} - revived):
        kept = set(tree.subtree(keyword)) - gained[keyword]
        growth[keyword] = _count_only(db, gained[keyword], kept) - _count_only(db, lost[keyword], kept)
    _store(db, growth)
    _recount(db, tree, revived)


def _count_only(db: Connection, ids: set[int], others: set[int]) -> int:
    """The images that have one of these keywords, and none of the others."""
    if not ids:
        return 0
    other = taggings.alias()
    # The sum makes the database read the image's few taggings, and not look up each of the others.
    both = exists().where(
        other.c.image == taggings.c.image, other.c.accepted, one_of(other.c.keyword + 0, others)
    )
    return db.scalars(_COUNT.where(one_of(taggings.c.keyword, ids), ~both)).one()


def _present(db: Connection, numbers: Iterable[int]) -> set[int]:
    paths = select(images.c.number, images.c.first_path)
    found = (db.execute(paths.where(images.c.number.in_(chunk))).all() for chunk in chunks(numbers))
    return {number for number, path in chain.from_iterable(found) if path is not None}


def _keywords_on(db: Connection, numbers: Iterable[int]) -> dict[int, set[int]]:
    found = defaultdict(set)
    for chunk in chunks(numbers):
        for image, keyword in db.execute(_ACCEPTED.where(taggings.c.image.in_(chunk))).all():
            found[image].add(keyword)
    return found


def _growth(tree: KeywordTree, now: Iterable[set[int]], earlier: Iterable[set[int]]) -> Counter[int]:
    """From each image's keywords. An image counts once under a parent, however many children it has."""
    combinations = Counter(map(frozenset, now))
    combinations.subtract(map(frozenset, earlier))
    growth: Counter[int] = Counter()
    for held, times in combinations.items():
        for keyword in set(chain(*map(tree.lineage, held))):
            growth[keyword] += times
    return growth


def _recount(db: Connection, tree: KeywordTree, ids: Iterable[int]) -> None:
    _store(db, {each: db.scalars(_COUNT.where(tree.covers(each))).one() for each in ids}, adding=False)


def _store(db: Connection, counts: Mapping[int, int], *, adding: bool = True) -> None:
    revision, statement = advance(db, REVISION), upsert(db, keyword_counts)
    total = statement.excluded.images + (keyword_counts.c.images if adding else 0)
    if counts:
        db.execute(
            statement.on_conflict_do_update(
                index_elements=["keyword"], set_={"images": total, "revision": revision}
            ),
            [
                {"keyword": keyword, "images": count, "revision": revision}
                for keyword, count in counts.items()
            ],
        )
