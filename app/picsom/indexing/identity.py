"""Which image a file is. Its bytes belong to, in this order:

1. the image with the same pixels, anywhere in the library;
2. the image that had its path, if the two are visibly the same. If the old pixels live on in another file,
   it is a new image with a copy of the keywords. Pixels from before an edit count as an edit too;
3. a new image.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from picsom.files.formats import is_raw_name
from picsom.indexing import likeness, regions
from picsom.indexing.reading import Reading, Task
from picsom.storage import contents, folders, images, imported_keywords

REDATING = timedelta(days=365)
"""A time that is set back by more is that of a scanned print being dated, not that of another exposure."""


class Appearance(NamedTuple):
    sketch: bytes | None
    """None in a backup of format 1."""
    close_up: bytes | None
    """None while derived data is being rebuilt."""
    taken: datetime | None


def is_edit(pair: tuple[Appearance, Appearance]) -> bool:
    """Whether the second is visibly the first. Only time tells apart the frames of a still scene."""
    old, new = pair
    if not (old.sketch and new.sketch):
        return old.taken is not None and old.taken == new.taken
    other_time = old.taken and new.taken and old.taken != new.taken and old.taken - new.taken < REDATING
    match = likeness.match(old.sketch, new.sketch)
    if not match.is_same or (other_time and not match.is_reframed):
        return False
    if not (old.close_up and new.close_up):
        return True
    return likeness.differing_share(old.close_up, new.close_up, match.affine) <= likeness.MOST_DIFFERING_SHARE


def image_of(
    db: Connection, task: Task, reading: Reading, previous: int | None, held: Collection[int]
) -> tuple[Row[Any], bool]:
    """The file's image, and whether that is new to the library and inherits nothing.

    ``previous`` had its path, and the ``held`` images have a file that is about to be recorded.
    """
    known = contents.with_bytes(db, [reading.content_hash]).get(reading.content_hash)
    pixels = reading.pixel_hash or (known.own_pixels if known else None)
    assert pixels, "unknown bytes are always decoded"
    if known and contents.is_current(known):
        if pixels == known.own_pixels:
            return known, False
        contents.rehash(db, known.number, known.own_pixels, pixels)
        return contents.amend(db, known.number, edited=known.edited or task.edit_of == known.number), False

    owners = contents.with_pixels(db, [pixels])[pixels] or ([known] if known else [])
    owners.sort(key=lambda image: image.number != previous)
    origin = None
    if twins := list(filter(contents.is_current, owners)):
        image = _likeliest(db, twins, previous)
    elif (origin := _origin(db, owners, task)) and origin not in held and not _lives_on(db, origin, task):
        image = _take_edit(db, origin, task, reading)
    else:
        image = contents.add_image(db, reading.content_hash, pixels, reading.size)
        if origin:
            imported_keywords.inherit(db, origin, image.number)
    contents.put(db, reading.content_hash, task.stamp[0], pixels, image.number)
    return image, not (twins or origin)


def _likeliest(db: Connection, twins: list[Row[Any]], previous: int | None) -> Row[Any]:
    """Of images with the same pixels: the one that had this path, or else one whose file has just gone."""
    if twins[0].number == previous or len({image.number for image in twins}) == 1:
        return twins[0]
    return min(twins, key=lambda image: (not image.first_path, bool(images.original(db, image.number))))


def _origin(db: Connection, former_owners: list[Row[Any]], task: Task) -> int | None:
    if (number := former_owners[0].number if former_owners else task.edit_of) is None:
        return None
    return images.records(db, [number])[number].merged_into or number


def _copies(db: Connection, image: int, task: Task) -> list[Row[Any]]:
    """The files that had the pixels which this one replaces: a JPEG's RAW file never did."""
    files = images.locations(db, [image])[image]
    return [file for file in files if is_raw_name(task.path) or not is_raw_name(file.path)]


def _lives_on(db: Connection, image: int, task: Task) -> bool:
    return any(images.holds_its_image(db, file) for file in _copies(db, image, task))


def _take_edit(db: Connection, image: int, task: Task, reading: Reading) -> Row[Any]:
    # A copy that is out of reach just now becomes an image of its own when it returns.
    for file in _copies(db, image, task):
        folders.read_again(db, file.folder, file.path)
    regions.carry_over(db, image, contents.sketches_of(db, [image]).get(image), reading.sketch)
    width, height = reading.size
    return contents.amend(db, image, pixel_hash=reading.pixel_hash, width=width, height=height, edited=True)
