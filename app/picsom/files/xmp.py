"""Read keywords and dates from an XMP packet."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from picsom.errors import InputError, LimitError
from picsom.limits import MAX_METADATA_BYTES, MEGABYTE

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
DIGIKAM = "http://www.digikam.org/ns/1.0/"

# Each list of keywords, and what separates the levels of a hierarchy in it.
_KEYWORD_LISTS = {
    f"{{{DUBLIN_CORE}}}subject": None,
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    f"{{{DIGIKAM}}}TagsList": "/",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP": "/",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP": "/",
}
_DATES = (
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated",
    "{http://ns.adobe.com/xap/1.0/}CreateDate",
)


def read_packet(sidecar: Path) -> bytes:
    """Just enough of the file for `parse_xmp` to use or refuse it."""
    with sidecar.open("rb") as file:
        return file.read(min(sidecar.stat().st_size, MAX_METADATA_BYTES + 1))


def unpadded(packet: bytes) -> bytes:
    """Writers pad a packet with zeros, and put blank lines before its declaration."""
    return packet.rstrip(b"\0").strip()


def parse_xmp(packet: bytes) -> Element:
    if len(packet) > MAX_METADATA_BYTES:
        raise LimitError(f"its XMP is over the limit of {MAX_METADATA_BYTES // MEGABYTE} MB")
    try:
        return fromstring(unpadded(packet), forbid_dtd=True)
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"its XMP is damaged ({error})") from None


def xmp_keywords(root: Element) -> Iterator[list[str]]:
    """Each keyword's levels, as written."""
    for name, separator in _KEYWORD_LISTS.items():
        for text in _values(root, name):
            yield text.split(separator) if separator else [text]


def xmp_dates(root: Element) -> Iterator[str]:
    """When the image was taken, the most telling property first."""
    for name in _DATES:
        yield from _values(root, name)


def _values(root: Element, name: str) -> Iterator[str]:
    """A property of the image itself may be an attribute, an element with text, or a list."""
    for graph in root.iter(f"{{{RDF}}}RDF"):
        for description in graph:
            if name in description.attrib:
                yield description.attrib[name]
            for element in description:
                if element.tag == name:
                    yield from filter(str.strip, element.itertext())
