"""Keep each keyword's count and revision in step with the writes, so that listing them counts nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from sqlalchemy import Connection, Table, distinct, func, select

from picsom.storage import keyword_tree
from picsom.storage.catalogue import advance, chunks, upsert
from picsom.storage.keyword_tree import KeywordTree
from picsom.storage.rows import Transition, Values
from picsom.storage.tables import images, keyword_counts, keywords, taggings

REVISION = "keyword_revision"
ABSENT_REVISION = "absent_taggings_revision"

KeywordSets = Counter[frozenset[int]]
"""How many images have each combination of keywords."""

_ACCEPTED = select(taggings.c.image, taggings.c.keyword).where(taggings.c.accepted)
_ABSENT = select(images.c.number).where(images.c.first_path.is_(None), images.c.merged_into.is_(None))


def present(db: Connection, absent: KeywordSets) -> dict[int, int]:
    """For each keyword, how many images that have a file have it or a descendant."""
    counts = Counter(dict(db.execute(select(keyword_counts.c.keyword, keyword_counts.c.images)).all()))
    counts.subtract(_tally(keyword_tree.load(db), absent))
    return counts


def of_absent(db: Connection) -> KeywordSets:
    """It holds while no file comes or goes, and the fact ``ABSENT_REVISION`` stays."""
    return _sets(_keywords_on(db, db.scalars(_ABSENT).all()).values())


def of(db: Connection, keyword: int) -> int:
    """With the images that have no file just now."""
    return db.scalar(select(keyword_counts.c.images).where(keyword_counts.c.keyword == keyword)) or 0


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
    paths = (
        db.scalars(select(images.c.first_path).where(images.c.number.in_(some))).all()
        for some in chunks(numbers)
    )
    if None in chain.from_iterable(paths):
        advance(db, ABSENT_REVISION)
    now = _keywords_on(db, numbers)
    earlier = {image: set(now[image]) for image in numbers}
    for row, (before, _) in zip(written, transitions, strict=True):
        held = earlier[row["image"]]
        (held.add if before and before["accepted"] else held.discard)(row["keyword"])
    tree = keyword_tree.load(db)
    growth = _tally(tree, _sets(now.values()))
    growth.subtract(_tally(tree, _sets(earlier.values())))
    own = {row["keyword"] for row in written}
    # A rejection holds for the descendants too.
    rejected = {row["keyword"] for row in chain(*transitions) if row and not row["accepted"]}
    touched = {*chain(*map(tree.lineage, own)), *chain(*map(tree.subtree, rejected))}
    _store(db, {keyword: growth[keyword] for keyword in touched})


def _follow_tree(db: Connection, transitions: Sequence[Transition]) -> None:
    keyword_tree.invalidate(db)
    tree = keyword_tree.load(db)

    def counted_under(row: Values) -> set[int]:
        return set() if row["retired"] else {*tree.lineage(row["parent"]), row["id"]}

    stale: set[int] = set()
    touched: set[int] = set()
    for before, after in transitions:
        if before and after:  # no image has a keyword at the moment when its row comes or goes
            stale |= counted_under(before) ^ counted_under(after)
        if after:
            touched.update(tree.subtree(after["id"]))
    _store(db, dict.fromkeys(touched, 0))
    _recount(db, tree, [keyword for keyword in stale if keyword in tree])


def _keywords_on(db: Connection, numbers: Iterable[int]) -> dict[int, set[int]]:
    found = defaultdict(set)
    for chunk in chunks(numbers):
        for image, keyword in db.execute(_ACCEPTED.where(taggings.c.image.in_(chunk))).all():
            found[image].add(keyword)
    return found


def _sets(on_images: Iterable[set[int]]) -> KeywordSets:
    return Counter(map(frozenset, on_images))


def _tally(tree: KeywordTree, sets: KeywordSets) -> Counter[int]:
    """An image counts once under a parent, however many of its children it has."""
    counts: Counter[int] = Counter()
    for held, times in sets.items():
        for keyword in set(chain(*map(tree.lineage, held))):
            counts[keyword] += times
    return counts


def _recount(db: Connection, tree: KeywordTree, ids: Iterable[int]) -> None:
    count = select(func.count(distinct(taggings.c.image))).where(taggings.c.accepted)
    counts = {each: db.scalar(count.where(tree.covers(each))) or 0 for each in ids}
    _store(db, counts, adding=False)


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
