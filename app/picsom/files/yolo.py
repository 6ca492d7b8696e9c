"""A data set for Ultralytics YOLO: pictures, a polygon for each object, and data.yaml."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from PIL import ExifTags

from picsom.files.opening import open_image
from picsom.files.shapes import Instance, Size, joined

Split = Literal["train", "val"]

ONE_VALIDATES_IN = 5
_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}


def split_of(image_id: str) -> Split:
    """By the image's hash, so that it stays on its side in every later export."""
    return "val" if int(image_id[:8], 16) % ONE_VALIDATES_IN == 0 else "train"


def suffix_if_upright(original: Path, size: Size) -> str | None:
    """None unless every reader sees the file as we do, whether or not it heeds EXIF."""
    with suppress(Exception), original.open("rb") as file:  # the decoder will name what is wrong
        image = open_image(file)
        is_plain = image.mode in ("RGB", "L") and image.size == size and "transparency" not in image.info
        if is_plain and image.format in _SUFFIXES and image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
            return _SUFFIXES[image.format]
    return None


def labels(keywords: Sequence[str], objects: Iterable[tuple[str, Instance]]) -> bytes:
    """A line holds one polygon, so an object's parts are joined. The format has no crowds."""
    lines = []
    for keyword, instance in objects:
        if not instance.crowd:
            corners = joined(instance.shape.polygons()).ravel()
            lines.append(f"{keywords.index(keyword)} {' '.join(f'{value:.5f}' for value in corners)}\n")
    return "".join(lines).encode()


def data_yaml(keywords: Sequence[str], splits: set[Split]) -> bytes:
    """Without a `path`, the folders are found beside this file. A lone split has to serve as both."""
    lone = next(iter(splits), "train")
    lines = [f"{split}: images/{split if split in splits else lone}" for split in ("train", "val")]
    names = [f"  {number}: {json.dumps(name, ensure_ascii=False)}" for number, name in enumerate(keywords)]
    return "\n".join([*lines, "names:", *names, ""]).encode()
