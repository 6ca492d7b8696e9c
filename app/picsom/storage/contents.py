"""Which image a file's bytes and pixels are. A tag editor changes the bytes and leaves the pixels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, select, update

from picsom.storage.catalogue import chunks, upsert
from picsom.storage.tables import contents, files, images, sketches

_WITH_IMAGE = select(contents.c.hash, contents.c.pixel_hash.label("own_pixels"), images).join_from(
    contents, images
)
_BY_BYTES = _WITH_IMAGE.where(contents.c.hash.in_(bindparam("keys")))
_BY_PIXELS = _WITH_IMAGE.where(contents.c.pixel_hash.in_(bindparam("keys"))).order_by(images.c.number)


def known_sizes(db: Connection, sizes: Iterable[int]) -> set[int]:
    statement = select(contents.c.size).distinct()
    return {
        size for chunk in chunks(sizes) for size in db.scalars(statement.where(contents.c.size.in_(chunk)))
    }


def has_size(db: Connection, image: int, size: int) -> bool:
    """Whether any bytes that were found to be this image have this size."""
    statement = _WITH_IMAGE.where(
        contents.c.size == size, (images.c.number == image) | (images.c.merged_into == image)
    )
    return db.execute(statement.limit(1)).first() is not None


def _grouped(
    db: Connection, statement: Select[Any], column: int, keys: Iterable[str]
) -> dict[str, list[Row[Any]]]:
    found = defaultdict(list)
    for chunk in chunks(keys):
        for row in db.execute(statement, {"keys": chunk}):
            found[row[column]].append(row)
    return found


def with_bytes(db: Connection, hashes: Iterable[str]) -> dict[str, Row[Any]]:
    """The image that each is or was, with the ``own_pixels`` that the bytes gave."""
    return {key: rows[0] for key, rows in _grouped(db, _BY_BYTES, 0, hashes).items()}


def with_pixels(db: Connection, pixel_hashes: Iterable[str]) -> dict[str, list[Row[Any]]]:
    """Likewise. An edit leaves pixels behind, and format 1 made an image of each retagged copy."""
    return _grouped(db, _BY_PIXELS, 1, pixel_hashes)


def is_current(content: Row[Any]) -> bool:
    """Whether its image still has these pixels."""
    return bool(content.own_pixels == content.pixel_hash)


def add_image(db: Connection, content_hash: str, pixel_hash: str, size: tuple[int, int]) -> Row[Any]:
    """Its id is the hash of its file, unless an image that has been edited since has that."""
    statement, image_id = upsert(db, images).on_conflict_do_nothing().returning(images), content_hash
    values = {"pixel_hash": pixel_hash, "width": size[0], "height": size[1]}
    while (image := db.execute(statement, {"id": image_id, **values}).first()) is None:
        image_id = sha256(image_id.encode()).hexdigest()[: len(content_hash)]
    return image


def put(db: Connection, content_hash: str, size: int, pixel_hash: str, image: int) -> None:
    statement = upsert(db, contents)
    changes = {name: statement.excluded[name] for name in ("pixel_hash", "image")}
    db.execute(
        statement.on_conflict_do_update(index_elements=["hash"], set_=changes),
        {"hash": content_hash, "size": size, "pixel_hash": pixel_hash, "image": image},
    )


def rehash(db: Connection, image: int, old: str, new: str) -> None:
    """The same bytes give other pixels now: the decoder or the profile has changed."""
    db.execute(update(contents).filter_by(image=image, pixel_hash=old).values(pixel_hash=new))
    db.execute(update(images).filter_by(number=image, pixel_hash=old).values(pixel_hash=new))


def amend(db: Connection, image: int, **values: Any) -> Row[Any]:
    return db.execute(update(images).filter_by(number=image).values(values).returning(images)).one()


def merge(db: Connection, image: int, into: int) -> None:
    merged = (images.c.number == image) | (images.c.merged_into == image)
    db.execute(update(images).where(merged).values(merged_into=into))
    db.execute(update(files).filter_by(image=image).values(image=into))


def sketches_of(db: Connection, numbers: Iterable[int]) -> dict[int, bytes]:
    found = (db.execute(select(sketches).where(sketches.c.image.in_(chunk))) for chunk in chunks(numbers))
    return {image: sketch for rows in found for image, sketch in rows}


def put_sketches(db: Connection, new: Mapping[int, bytes]) -> None:
    statement = upsert(db, sketches)
    if new:
        db.execute(
            statement.on_conflict_do_update(
                index_elements=["image"], set_={"sketch": statement.excluded.sketch}
            ),
            [{"image": image, "sketch": sketch} for image, sketch in new.items()],
        )


def unsketched(db: Connection) -> list[int]:
    return list(db.scalars(select(images.c.number).except_(select(sketches.c.image))))
