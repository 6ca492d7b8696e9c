"""The library's folders and their files."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, func, insert, or_, select, update

from picsom.files.formats import is_image_name
from picsom.storage import keyword_counts, search_terms
from picsom.storage.catalogue import chunks, upsert
from picsom.storage.images import is_under
from picsom.storage.tables import files, folders, former_files, images

Stamp = tuple[int, int, int]
"""A file's size, its time of change and its sidecars' stamp. A file is read again when they differ."""
UNREAD: Stamp = (-1, 0, 0)
_SAME_PATH = (files.c.folder == former_files.c.folder) & (files.c.path == former_files.c.path)


class File(NamedTuple):
    path: str
    stamp: Stamp
    image: int | None
    problem: str | None
    details: Mapping[str, Any] | None = None


def every(db: Connection) -> Sequence[Row[Any]]:
    return db.execute(select(folders).order_by(folders.c.root)).all()


def add(db: Connection, root: str) -> int:
    values = {"root": root, "online": True, "names_are_keywords": False}
    return db.execute(insert(folders).values(values).returning(folders.c.id)).scalar_one()


def set_online(db: Connection, folder: int, online: bool) -> None:
    db.execute(update(folders).where(folders.c.id == folder).values(online=online))


def set_skipped(db: Connection, folder: int, counts: Mapping[str, int]) -> None:
    db.execute(update(folders).where(folders.c.id == folder).values(skipped=dict(counts)))


def use_names_as_keywords(db: Connection, folder: int) -> None:
    db.execute(update(folders).where(folders.c.id == folder).values(names_are_keywords=True))
    # No stamp equals its complement, so every file is read again.
    db.execute(update(files).where(files.c.folder == folder).values(sidecars=-1 - files.c.sidecars))


def remove(db: Connection, folder: int) -> None:
    forget(db, folder, list(db.scalars(select(files.c.path).where(files.c.folder == folder))))
    db.execute(delete(folders).where(folders.c.id == folder))


def is_covered(db: Connection, inner: int, outer: int) -> bool:
    """Whether every image of one folder is in another as well."""
    mine, theirs = (
        select(files.c.image).where(files.c.folder == folder, files.c.image > 0) for folder in (inner, outer)
    )
    return db.execute(mine.except_(theirs)).first() is None


def stamps(db: Connection, folder: int, only: Collection[str] | None = None) -> dict[str, Stamp]:
    """Of all the folder's files, or of those at and below some paths."""
    statement = select(files.c.path, files.c.size, files.c.mtime_ns, files.c.sidecars)
    statement = statement.where(files.c.folder == folder).execution_options(yield_per=10_000)
    parts = [statement]
    if only is not None:
        parts = [statement.where(files.c.path.in_(chunk)) for chunk in chunks(only)]
        directories = (path for path in only if not is_image_name(path))
        parts += [statement.where(or_(*map(is_under, chunk))) for chunk in chunks(directories, 100)]
    return {
        path: (size, mtime, sidecars) for part in parts for path, size, mtime, sidecars in db.execute(part)
    }


def troubled(db: Connection, folder: int) -> list[str]:
    return list(db.scalars(select(files.c.path).where(files.c.problem >= "", files.c.folder + 0 == folder)))


def paths(db: Connection) -> Iterable[Row[Any]]:
    """The ``folder``, ``path`` and ``image`` of every file that holds an image."""
    return db.execute(select(files.c.folder, files.c.path, files.c.image).where(files.c.image.is_not(None)))


def image_counts(db: Connection) -> dict[int, int]:
    return dict(db.execute(select(files.c.folder, func.count(files.c.image)).group_by(files.c.folder)).all())


def has_subfolder(db: Connection, among: Collection[int], under: str) -> bool:
    statement = select(files.c.path).where(files.c.folder.in_(among), is_under(under))
    return db.execute(statement.limit(1)).first() is not None


def subfolders(db: Connection, folder: int, under: str) -> dict[str, int]:
    """How many images lie in each folder directly below ``under``."""
    start = len(under.strip("/")) + 2 if under else 1
    rest = func.substr(files.c.path, start)
    slash = (func.instr if db.dialect.name == "sqlite" else func.strpos)(rest, "/")
    inside = select(func.substr(rest, 1, slash - 1).label("name"))
    inside = inside.where(files.c.folder == folder, files.c.image.is_not(None), slash > 0)
    name = (inside.where(is_under(under)) if under else inside).subquery().c.name
    return dict(db.execute(select(name, func.count()).group_by(name).order_by(name)).all())


def images_at(db: Connection, folder: int, paths: Iterable[str]) -> dict[str, Row[Any]]:
    """Each with the columns of its file as well."""
    statement = select(files, images).join_from(files, images).where(files.c.folder == folder)
    return {
        row.path: row
        for chunk in chunks(paths)
        for row in db.execute(statement.where(files.c.path.in_(chunk)))
    }


def former_images_at(db: Connection, folder: int, paths: Iterable[str]) -> dict[str, Row[Any]]:
    """The image that each path held before, with the stamp of its ``sidecars`` then."""
    statement = select(former_files.c.path, former_files.c.sidecars, images).join_from(former_files, images)
    statement = statement.where(former_files.c.folder == folder)
    return {
        row.path: row
        for chunk in chunks(paths)
        for row in db.execute(statement.where(former_files.c.path.in_(chunk)))
    }


def with_stems(db: Connection, folder: int, stems: Iterable[str]) -> list[Row[Any]]:
    """The ``path`` and ``image`` of the files whose paths begin with one of these and a dot."""
    statement = select(files.c.path, files.c.image).where(files.c.image.is_not(None))
    ranges = (
        (files.c.folder == folder) & (files.c.path >= f"{stem}.") & (files.c.path < f"{stem}/")
        for stem in stems
    )
    return [row for chunk in chunks(ranges, 100) for row in db.execute(statement.where(or_(*chunk)))]


def record(db: Connection, folder: int, found: Sequence[File]) -> None:
    names = ("size", "mtime_ns", "sidecars", "image", "problem", "details")
    statement = upsert(db, files)
    changes = {name: statement.excluded[name] for name in names}
    rows = [
        dict(zip(names, (*stamp, *rest), strict=True), folder=folder, path=path)
        for path, stamp, *rest in found
    ]
    if rows:
        db.execute(statement.on_conflict_do_update(index_elements=["folder", "path"], set_=changes), rows)


def read_again(db: Connection, folder: int, path: str) -> None:
    db.execute(update(files).filter_by(folder=folder, path=path).values(size=UNREAD[0]))


def note_former(
    db: Connection, folder: int, left: Iterable[tuple[str, int, int]], *, offered: bool = False
) -> None:
    """Each is a path, the image that has left it, and the stamp of its sidecars."""
    statement = upsert(db, former_files).values(folder=folder, offered=offered)
    changes = {name: statement.excluded[name] for name in ("image", "offered", "sidecars")}
    if rows := [{"path": path, "image": image, "sidecars": sidecars} for path, image, sidecars in left]:
        db.execute(statement.on_conflict_do_update(index_elements=["folder", "path"], set_=changes), rows)


def predecessors(db: Connection, image: int) -> list[int]:
    """The images that had this one's paths, and whose keywords it is offered."""
    statement = select(former_files.c.image).join_from(files, former_files, _SAME_PATH)
    return list(db.scalars(statement.where(files.c.image == image, former_files.c.offered)))


def withdraw_offers(db: Connection, image: int) -> None:
    for folder, path in db.execute(select(files.c.folder, files.c.path).filter_by(image=image)).all():
        db.execute(update(former_files).filter_by(folder=folder, path=path).values(offered=False))


def forget(db: Connection, folder: int, paths: Iterable[str]) -> None:
    for chunk in chunks(paths):
        gone = delete(files).where(files.c.folder == folder, files.c.path.in_(chunk))
        rows = db.execute(gone.returning(files.c.path, files.c.image, files.c.sidecars))
        left = [(path, image, sidecars) for path, image, sidecars in rows if image]
        note_former(db, folder, left)
        settle(db, (image for _, image, _ in left))


def settle(db: Connection, numbers: Iterable[int]) -> None:
    """Bring the first path and the search terms of images up to date after their files have changed."""
    first = select(func.min(files.c.path)).where(files.c.image == images.c.number).scalar_subquery()
    for chunk in chunks(set(numbers)):
        with keyword_counts.following_files(db, chunk):
            db.execute(update(images).where(images.c.number.in_(chunk)).values(first_path=first))
        search_terms.refresh(db, chunk)


def problem_count(db: Connection) -> int:
    return db.execute(select(func.count()).where(files.c.problem >= "")).scalar_one()


def problems(db: Connection, limit: int | None, offset: int) -> Sequence[Row[str, str, str]]:
    statement = select(files.c.path, files.c.problem, folders.c.root).join_from(files, folders)
    statement = statement.where(files.c.problem >= "").order_by(files.c.path, files.c.folder)
    return db.execute(statement.limit(limit).offset(offset)).all()
