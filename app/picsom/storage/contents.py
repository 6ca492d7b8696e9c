"""Which image a file's bytes are. A tag editor changes the bytes and leaves the image."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from picsom.storage.catalogue import chunks
from picsom.storage.tables import contents, images


def known_sizes(db: Connection, sizes: Iterable[int]) -> set[int]:
    statement = select(contents.c.size).distinct()
    return {
        size for chunk in chunks(sizes) for size in db.scalars(statement.where(contents.c.size.in_(chunk)))
    }


def has_size(db: Connection, image: int, size: int) -> bool:
    """Whether any bytes that were found to be this image have this size."""
    statement = select(contents.c.hash).where(contents.c.size == size, contents.c.image == image)
    return db.execute(statement.limit(1)).first() is not None


def images_of(db: Connection, hashes: Iterable[str]) -> dict[str, Row[Any]]:
    statement = select(contents.c.hash, images).join_from(contents, images)
    return {
        row.hash: row
        for chunk in chunks(hashes)
        for row in db.execute(statement.where(contents.c.hash.in_(chunk)))
    }


def add_image(
    db: Connection, content_hash: str, lineage: str, pixel_hash: str, size: tuple[int, int]
) -> Row[Any]:
    values = {
        "id": content_hash,
        "lineage": lineage,
        "pixel_hash": pixel_hash,
        "width": size[0],
        "height": size[1],
    }
    return db.execute(insert(images).returning(images), values).one()


def add(db: Connection, content_hash: str, size: int, image: int) -> None:
    db.execute(insert(contents), {"hash": content_hash, "size": size, "image": image})


def amend(db: Connection, image: int, **values: str | datetime | None) -> None:
    db.execute(update(images).where(images.c.number == image).values(values))
