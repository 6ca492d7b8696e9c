"""Read a file that gives keywords to images: CSV or COCO JSON."""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from picsom.errors import InputError, LimitError
from picsom.files.coco import Drawn, drawn_outlines
from picsom.files.keyword_tables import read_table
from picsom.files.keywords import Hierarchy, clean_hierarchy
from picsom.limits import MAX_KEYWORD_FILE_BYTES, MAX_PATH_LENGTH, MEGABYTE


class KeywordRow(NamedTuple):
    line: int
    """In COCO JSON, the annotation's number, from 1."""
    path: str
    """With "/" and without "./", but otherwise as written: it may be absolute, or only a name."""
    keyword: Hierarchy
    drawn: Drawn | None = None
    """In COCO JSON, the outline that a person gave it."""


def read_keyword_file(path: Path) -> list[KeywordRow]:
    """One row for each image and keyword. A fault anywhere refuses the whole file."""
    try:
        text = _read_text(path)
        is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        rows: dict[tuple[str, Hierarchy], KeywordRow] = {}
        for line, written, keyword, *drawn in _read_coco(text) if is_json else read_table(text):
            if len(written) > MAX_PATH_LENGTH:
                raise LimitError(f"{written[:30]!r}… is over the limit of {MAX_PATH_LENGTH:,} characters.")
            if re.search("[\0\ud800-\udfff]", written):
                raise InputError(f"{written!r} cannot be a path.")
            picture = posixpath.normpath(written.replace("\\", "/"))
            rows.setdefault((picture, keyword), KeywordRow(line, picture, keyword, *drawn))
    except InputError as error:
        raise type(error)(f"{path.name}: {error}") from None
    return list(rows.values())


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_KEYWORD_FILE_BYTES:
            raise LimitError(f"the file is over the limit of {MAX_KEYWORD_FILE_BYTES // MEGABYTE} MB.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f'line {line} is not UTF-8 text. Save the file as "CSV UTF-8".') from None


def _read_coco(text: str) -> Iterator[tuple[int, str, Hierarchy, Drawn | None]]:
    """An annotation gives its category to its image. A supercategory is the keyword's parent."""
    try:
        coco = json.loads(text)
        images = {image["id"]: image["file_name"].strip() for image in coco["images"]}
        keywords = {category["id"]: _category_keyword(category) for category in coco["categories"]}
        drawn = drawn_outlines(coco)
        for number, annotation in enumerate(coco["annotations"], 1):
            # A panoptic annotation lists all the segments of its image.
            for segment in annotation.get("segments_info", [annotation]):
                image, category = annotation["image_id"], segment["category_id"]
                if not (images.get(image) and keywords.get(category)):
                    raise InputError(
                        f"annotation {number} joins image {image!r} and category {category!r}, "
                        "but one of them is not listed."
                    )
                yield number, images[image], keywords[category], drawn.get((image, category))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not valid JSON: {error.msg}.") from None
    except KeyError as error:
        raise InputError(f"this is not COCO JSON: {error} is missing.") from None
    except (TypeError, AttributeError, ValueError, RecursionError):
        raise InputError("this is not COCO JSON, with lists of images, categories and annotations.") from None


def _category_keyword(category: dict[str, str]) -> Hierarchy:
    name, parent = category.get("name"), category.get("supercategory") or ""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"category {category['id']!r} has no name.")
    return clean_hierarchy([name] if parent.lower() in (name.lower(), "none") else [parent, name])
