"""XMP packets, and the three lists in which programs look for keywords."""

import json
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from picsom.errors import InputError, LimitError
from picsom.files.keywords import Hierarchy, keyword_key
from picsom.limits import MAX_KEYWORD_DEPTH, MAX_KEYWORD_LENGTH, MAX_METADATA_BYTES, MEGABYTE

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "picsom": "urn:picsom:xmp:1.0/",
}
DIVISION_SLASH = "\u2215"
"""Stands for a slash within a name, where a slash would begin a new level."""


class KeywordList(NamedTuple):
    name: str
    container: str
    separator: str | None
    """Between the levels of a hierarchy. None in a flat list, which holds the last level alone."""

    def entry(self, keyword: Hierarchy) -> str:
        if not self.separator:
            return keyword[-1]
        return self.separator.join(level.replace(self.separator, DIVISION_SLASH) for level in keyword)

    def receipt(self, entry: str) -> str:
        """The line in `WRITTEN` which says that PicSOM put the entry into this list."""
        return f"{self.name}={entry}"


SUBJECT = KeywordList("dc:subject", "Bag", None)
LIGHTROOM = KeywordList("lr:hierarchicalSubject", "Bag", "|")
DIGIKAM = KeywordList("digiKam:TagsList", "Seq", "/")
KEYWORD_LISTS = (SUBJECT, LIGHTROOM, DIGIKAM)
WRITTEN = KeywordList("picsom:Written", "Bag", None)


def entry_key(entry: str) -> str:
    """Equal for spellings of one entry. Normalising a long run of accents would take quadratic time."""
    return keyword_key(entry[: MAX_KEYWORD_DEPTH * MAX_KEYWORD_LENGTH].replace(DIVISION_SLASH, "/"))


def read_packet(sidecar: Path) -> bytes:
    """Just enough of the file for `parse_xmp` to use or refuse it."""
    with sidecar.open("rb") as file:
        return file.read(min(sidecar.stat().st_size, MAX_METADATA_BYTES + 1))


def unpadded(packet: bytes) -> str | bytes:
    """Writers pad a packet with zeros, and put blank lines before its declaration."""
    # XMP, like JSON, is UTF-8, UTF-16 or UTF-32, and shows which in its first bytes.
    if (encoding := json.detect_encoding(packet)) == "utf-8":
        return packet.rstrip(b"\0").strip()
    return packet.decode(encoding).rstrip("\0").strip()


def parse_xmp(packet: bytes) -> Element:
    if len(packet) > MAX_METADATA_BYTES:
        raise LimitError(f"its XMP is over the limit of {MAX_METADATA_BYTES // MEGABYTE} MB")
    try:
        return fromstring(unpadded(packet), forbid_dtd=True)
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"its XMP is damaged ({error})") from None
