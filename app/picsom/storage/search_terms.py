"""Find images by the beginnings of the words in their file names and captions.

A term is the rest of a word from each place where a part of it begins, so `IMG_0042.jpg` is found by
`img_00`, `0042` and `42`. A search is then one range of an index, in either database.
"""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, delete, insert, select

from picsom.storage.tables import files, search_terms

LONGEST_TERM = 24
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Japanese and Chinese, in which a word can begin at any character."""
_PART = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+|0+(?=\d)|\d+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_](?:\S*[^\W_])?")


def _words(text: str) -> list[str]:
    return _WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))


def terms_of(path: str, caption: str | None = None) -> set[str]:
    name = path.rpartition("/")[2]
    words = _words(f"{name} {caption or ''}")
    terms = {word[part.start() :][:LONGEST_TERM] for word in words for part in _PART.finditer(word)}
    return terms - {"jpg"}  # it would be a quarter of the index, and narrow nothing


def refresh(db: Connection, numbers: Collection[int]) -> None:
    db.execute(delete(search_terms).where(search_terms.c.image.in_(numbers)))
    found = db.execute(select(*files.c["image", "path", "details"]).where(files.c.image.in_(numbers)))
    pairs = {
        (term, image)
        for image, path, details in found
        for term in terms_of(path, (details or {}).get("caption"))
    }
    if pairs:
        db.execute(insert(search_terms), [{"term": term, "image": image} for term, image in pairs])


def having(text: str) -> list[Select[Any]]:
    """For each word of the text, the images that have it."""
    starts = {word[:LONGEST_TERM] for word in _words(text)} or {text}
    return [
        select(search_terms.c.image).where(
            search_terms.c.term >= start, search_terms.c.term < f"{start}\U0010ffff"
        )
        for start in starts
    ]
