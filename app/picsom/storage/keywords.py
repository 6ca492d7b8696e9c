"""Keywords in the catalogue, and which images have them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, Select, case, delete, exists, func, insert, literal, select, update

from picsom.errors import NotFoundError
from picsom.files.keywords import keyword_key
from picsom.storage.catalogue import chunks, upsert
from picsom.storage.tables import edits, keywords, taggings, verdicts

State = Literal["listed", "implied", "removed"]
"""Implied: the parent of a listed keyword. Removed: taken off or rejected in the app, which is remembered."""
Source = Literal["file", "folder", "sheet", "app"]

HELD = taggings.c.state != "removed"
KEPT_EDITS = 100
_OTHER = taggings.alias()


class Tagging(NamedTuple):
    keyword: int
    image: int
    state: State
    source: Source


def _by_name(db: Connection, name: str) -> Row[Any] | None:
    return db.execute(select(keywords).where(keywords.c.key == keyword_key(name))).first()


def find(db: Connection, name: str) -> Row[Any]:
    """The keyword's ``id``, ``name`` and ``revision``, which grows with each change to it."""
    keyword = _by_name(db, name) if "\0" not in name else None
    if keyword is None:
        raise NotFoundError(f"There is no keyword {name!r} in the library.")
    if keyword.merged_into:
        return db.execute(select(keywords).where(keywords.c.id == keyword.merged_into)).one()
    return keyword


def obtain(db: Connection, name: str, *, follow: bool) -> int:
    """Find or make a keyword. A name that was given up leads to its successor, or is taken up again."""
    keyword = _by_name(db, name)
    if keyword is None:
        values = {"key": keyword_key(name), "name": name, "revision": 0}
        return db.execute(insert(keywords).values(values).returning(keywords.c.id)).scalar_one()
    if keyword.merged_into and not follow:
        db.execute(update(keywords).where(keywords.c.id == keyword.id).values(name=name, merged_into=None))
        return keyword.id
    return keyword.merged_into or keyword.id


def members_of(db: Connection, name: str) -> Select[Any]:
    return select(taggings.c.image).where(taggings.c.keyword == find(db, name).id, HELD)


def members(db: Connection, keyword: int) -> list[int]:
    return list(db.scalars(select(taggings.c.image).where(taggings.c.keyword == keyword, HELD)))


def members_without(db: Connection, keyword: int, excluded: int, limit: int) -> list[int]:
    """The first images that have one keyword and not another."""
    both = exists().where(
        _OTHER.c.keyword == excluded, _OTHER.c.image == taggings.c.image, _OTHER.c.state != "removed"
    )
    statement = select(taggings.c.image).where(taggings.c.keyword == keyword, HELD, ~both)
    return list(db.scalars(statement.order_by(taggings.c.image).limit(limit)))


def first_in_use(db: Connection, limit: int) -> list[int]:
    in_use = exists().where(taggings.c.keyword == keywords.c.id, taggings.c.state == "listed")
    return list(db.scalars(select(keywords.c.id).where(in_use).order_by(keywords.c.key).limit(limit)))


def rejections(db: Connection, keyword: int) -> list[int]:
    return list(db.scalars(select(taggings.c.image).where(taggings.c.keyword == keyword, ~HELD)))


def listed_on(db: Connection, numbers: Iterable[int]) -> dict[int, list[Row[int, int, str]]]:
    """The ``id`` and ``name`` of each image's keywords, without their parents."""
    found = defaultdict(list)
    statement = select(taggings.c.image, keywords.c.id, keywords.c.name).join_from(taggings, keywords)
    statement = statement.where(taggings.c.state == "listed").order_by(keywords.c.key)
    for chunk in chunks(numbers):
        for row in db.execute(statement.where(taggings.c.image.in_(chunk))):
            found[row.image].append(row)
    return found


def revision(db: Connection) -> int:
    """Grows with each change to any keyword."""
    return db.scalar(select(func.sum(keywords.c.revision))) or 0


def revisions(db: Connection, ids: Sequence[int]) -> tuple[tuple[int, int], ...]:
    statement = select(keywords.c.id, keywords.c.revision).where(keywords.c.id.in_(ids))
    return tuple((row.id, row.revision) for row in db.execute(statement.order_by(keywords.c.id)))


def touch(db: Connection, ids: Iterable[int]) -> None:
    for chunk in chunks(ids):
        db.execute(update(keywords).where(keywords.c.id.in_(chunk)).values(revision=keywords.c.revision + 1))


def _store(db: Connection, rows: Sequence[Tagging], *, overrule: bool) -> None:
    """Without ``overrule``, only an implied keyword gives way: what the user removed stays removed.

    A file gives way as the source, so that an editor cannot withdraw what has also come from elsewhere.
    """
    statement = upsert(db, taggings)
    changes: dict[str, Any] = {"state": statement.excluded.state, "source": statement.excluded.source}
    if not overrule:
        changes = {
            "state": case((taggings.c.state == "implied", changes["state"]), else_=taggings.c.state),
            "source": case((taggings.c.source == "file", changes["source"]), else_=taggings.c.source),
        }
    statement = statement.on_conflict_do_update(index_elements=["keyword", "image"], set_=changes)
    for chunk in chunks(rows):
        db.execute(statement, [row._asdict() for row in chunk])
    touch(db, {row.keyword for row in rows})


def take_in(db: Connection, found: Iterable[tuple[int, Sequence[str]]], source: Source) -> None:
    """Add keywords from outside the app. Each comes as an image's number and a hierarchy, root first."""
    ids: dict[str, int] = {}
    states: dict[tuple[int, int], State] = {}
    for image, hierarchy in found:
        ids |= {name: obtain(db, name, follow=True) for name in hierarchy if name not in ids}
        for parent in hierarchy[:-1]:
            states.setdefault((ids[parent], image), "implied")
        states[ids[hierarchy[-1]], image] = "listed"
    _store(db, [Tagging(*pair, state, source) for pair, state in states.items()], overrule=False)


def withdraw(db: Connection, names: Mapping[int, Iterable[str]], source: Source) -> None:
    """Take keywords off images, by number, where this source alone gave them. They may come again."""
    for image, of_image in names.items():
        ids = [obtain(db, name, follow=True) for name in of_image]
        given = (taggings.c.image == image) & (taggings.c.source == source)
        db.execute(delete(taggings).where(given, taggings.c.keyword.in_(ids)))
        touch(db, ids)


def inherit(db: Connection, old_image: int, new_image: int) -> None:
    """An edited image keeps its keywords, and stays without those that were taken off it."""
    rows = db.execute(select(taggings).where(taggings.c.image == old_image))
    _store(db, [Tagging(row.keyword, new_image, row.state, row.source) for row in rows], overrule=True)


def edit(db: Connection, keyword: int, numbers: Iterable[int], state: State) -> tuple[int, int]:
    """Put a keyword on images or take it off. Returns the id that undoes it, and how many changed."""
    before: dict[int, tuple[str | None, str | None]] = dict.fromkeys(numbers, (None, None))
    for chunk in chunks(list(before)):
        for row in db.execute(
            select(taggings).where(taggings.c.keyword == keyword, taggings.c.image.in_(chunk))
        ):
            before[row.image] = row.state, row.source
    changed = [(image, *was) for image, was in before.items() if was != (state, "app")]
    _store(db, [Tagging(keyword, image, state, "app") for image, *_ in changed], overrule=True)
    edit_id = db.execute(
        insert(edits).values(keyword=keyword, before=changed).returning(edits.c.id)
    ).scalar_one()
    db.execute(delete(edits).where(edits.c.id <= edit_id - KEPT_EDITS))
    return edit_id, sum(was != state for _, was, _ in changed)


def undo(db: Connection, edit_id: int) -> None:
    made = (
        db.execute(delete(edits).where(edits.c.id == edit_id).returning(edits)).first()
        if 0 < edit_id < 2**31
        else None
    )
    if made is None:
        raise NotFoundError(f"There is no keyword edit {edit_id} to undo.")
    for chunk in chunks(image for image, state, _ in made.before if state is None):
        db.execute(delete(taggings).where(taggings.c.keyword == made.keyword, taggings.c.image.in_(chunk)))
    _store(db, [Tagging(made.keyword, *was) for was in made.before if was[1]], overrule=True)
    touch(db, [made.keyword])


def rename(db: Connection, old: int, name: str) -> None:
    """Rename a keyword, or merge it into the one that has the name already."""
    new = obtain(db, name, follow=False)
    if new != old:
        moved = select(literal(new), taggings.c.image, taggings.c.state, taggings.c.source)
        statement = upsert(db, taggings).from_select(
            list(Tagging._fields), moved.where(taggings.c.keyword == old)
        )
        stronger = case((statement.excluded.state == "removed", False), else_=taggings.c.state != "listed")
        changes = {"state": statement.excluded.state, "source": statement.excluded.source}
        db.execute(
            statement.on_conflict_do_update(index_elements=["keyword", "image"], set_=changes, where=stronger)
        )
        db.execute(delete(taggings).where(taggings.c.keyword == old))
        db.execute(delete(edits).where(edits.c.keyword.in_([old, new])))
        db.execute(update(verdicts).where(verdicts.c.keyword == old).values(keyword=new))
        followers = (keywords.c.id == old) | (keywords.c.merged_into == old)
        db.execute(update(keywords).where(followers).values(merged_into=new))
    db.execute(update(keywords).where(keywords.c.id == new).values(name=name))
    touch(db, [old, new])
