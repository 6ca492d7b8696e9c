"""IPTC-IIM, and how the Metadata Working Group's guidelines (2.0) reconcile it with XMP."""

import hashlib
from collections import defaultdict
from dataclasses import replace

from picsom.files.metadata.containers import Blocks
from picsom.files.metadata.record import Record, legacy_text, merged, parse_date

KEYWORD_BYTES = 64
_KEYWORDS, _DATE, _TIME, _DIGITISED_DATE, _DIGITISED_TIME = 25, 55, 60, 62, 63
_CREATOR, _RIGHTS, _CAPTION = 80, 116, 120
_MARKER, _APPLICATION_RECORD, _LONG = 0x1C, 2, 0x8000


def reconciled(xmp: Record, blocks: Blocks) -> Record:
    """XMP wins, unless a program that knows no XMP has changed the IPTC since the two were in step."""
    iptc = _record(blocks.iptc)
    if not _was_edited(blocks):
        return replace(merged([xmp, iptc]), words=iptc.words if xmp.words is None else xmp.words)
    record = merged([iptc, xmp])
    if iptc.words and xmp.words:
        # IPTC cuts long keywords short, which is no edit.
        whole = {cut: word for word in xmp.words for cut in (truncated(word), word[:KEYWORD_BYTES])}
        record.words = [whole.get(word, word) for word in iptc.words]
        removed = set(xmp.words) - set(record.words)
        record.hierarchies = [levels for levels in xmp.hierarchies if levels[-1] not in removed]
    return record


def truncated(keyword: str) -> str:
    return keyword.encode()[:KEYWORD_BYTES].decode(errors="ignore")


def _was_edited(blocks: Blocks) -> bool:
    """A TIFF pads the block to four bytes, and writers differ on whether that counts."""
    forms = blocks.iptc, blocks.iptc.rstrip(b"\0")
    digests = [hashlib.md5(form, usedforsecurity=False).digest() for form in forms]
    return any(blocks.iptc_digest) and blocks.iptc_digest not in digests


def _record(block: bytes) -> Record:
    texts = _datasets(block)

    def joined(*numbers: int, by: str = "") -> str:
        return by.join(text for number in numbers for text in texts[number])

    return Record(
        words=texts[_KEYWORDS] or None,
        created=parse_date(joined(_DATE, _TIME)) if texts[_DATE] else None,
        digitised=parse_date(joined(_DIGITISED_DATE, _DIGITISED_TIME)) if texts[_DIGITISED_DATE] else None,
        caption=joined(_CAPTION),
        creator=joined(_CREATOR, by="; "),
        rights=joined(_RIGHTS),
    )


def _datasets(block: bytes) -> dict[int, list[str]]:
    """Of the application record. Pillow's reader takes only an open JPEG or TIFF."""
    texts, at = defaultdict(list), 0
    while at + 5 <= len(block) and block[at] == _MARKER:
        start, length = at + 5, int.from_bytes(block[at + 3 : at + 5])
        if length & _LONG:
            start += length - _LONG
            length = int.from_bytes(block[at + 5 : start])
        if block[at + 1] == _APPLICATION_RECORD:
            texts[block[at + 2]].append(_text(block[start : start + length].rstrip(b"\0")))
        at = start + length
    return texts


def _text(data: bytes) -> str:
    """Cutting a keyword short may have split its last character."""
    whole = data.decode(errors="ignore")
    was_split = len(data) == KEYWORD_BYTES and data.startswith(whole.encode()) and data[-1] > 0x7F
    return whole if was_split else legacy_text(data)
