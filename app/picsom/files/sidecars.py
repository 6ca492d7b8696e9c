"""Add keywords to an XMP sidecar, and keep everything that it holds."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.dom.minidom import Document, Element, Text
from xml.parsers.expat import ExpatError

from defusedxml.minidom import parse

from picsom.errors import InputError
from picsom.files.formats import RAW_SUFFIXES, sidecars_of
from picsom.files.keywords import keyword_key
from picsom.files.xmp import DIGIKAM, DUBLIN_CORE, RDF, parse_xmp, read_packet, unpadded

_BLANK = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="{RDF}"/>
</x:xmpmeta>""".encode()

# minidom writes some white space as it is, and the next reader would turn it into a space.
# It passes as control characters, which no XML document can hold.
_HIDDEN_IN_ATTRIBUTES = {ord("\t"): 1, ord("\n"): 2, ord("\r"): 3}
_HIDDEN_IN_TEXT = {ord("\r"): 3}
_REVEALED = {1: "&#9;", 2: "&#10;", 3: "&#13;"}


def sidecar_name(picture: str) -> str:
    """Lightroom looks for a RAW file's sidecar under its stem; other programs add to the whole name."""
    stem, dot, suffix = picture.rpartition(".")
    return f"{stem}.xmp" if dot + suffix.lower() in RAW_SUFFIXES else f"{picture}.xmp"


def updated_sidecar(picture: Path, keywords: Sequence[str]) -> tuple[Path, bytes]:
    """Where the image's sidecar is or would be, and its content with the keywords added."""
    existing = sidecars_of(picture)
    sidecar = existing[0] if existing else picture.with_name(sidecar_name(picture.name))
    try:
        return sidecar, merge_keywords(read_packet(sidecar) if existing else b"", keywords)
    except (InputError, ExpatError, OSError, RecursionError) as error:
        raise InputError(f"{sidecar} is left as it is: {error}.") from None


def merge_keywords(packet: bytes, keywords: Sequence[str]) -> bytes:
    """The packet with the keywords in dc:subject. It comes back untouched if it has them all."""
    if packet:
        parse_xmp(packet)  # refuses what is damaged or too large
    document = parse(io.BytesIO(unpadded(packet or _BLANK)))
    graphs = document.getElementsByTagNameNS(RDF, "RDF")
    if not graphs:
        raise InputError("it is not XMP")
    subjects = _lists(graphs[0], DUBLIN_CORE, "subject") or [_add_subject(document, graphs[0])]
    added = _extend(document, subjects[0], keywords)
    # Where digiKam has a list of its own, it reads no other.
    for tags in _lists(graphs[0], DIGIKAM, "TagsList"):
        added += _extend(document, tags, [word for word in keywords if "/" not in word], separator="/")
    return _serialised(document) if added or not packet else packet


def _children(parent: Element) -> Iterator[Element]:
    return (child for child in parent.childNodes if isinstance(child, Element))


def _lists(graph: Element, namespace: str, name: str) -> list[Element]:
    """The property's containers. A value that was written without one is put into one."""
    found = []
    for description in _children(graph):
        if description.hasAttributeNS(namespace, name):
            raise InputError(f"its {name} is not a list")
        found += [
            next(_children(element), None) or _wrap_in_bag(element, graph)
            for element in _children(description)
            if (element.namespaceURI, element.localName) == (namespace, name)
        ]
    return found


def _rdf_element(beside: Element, name: str) -> Element:
    """`beside` is in RDF's namespace, and lends its prefix."""
    assert beside.ownerDocument is not None
    return beside.ownerDocument.createElementNS(RDF, f"{beside.prefix}:{name}" if beside.prefix else name)


def _wrap_in_bag(element: Element, graph: Element) -> Element:
    bag = _rdf_element(graph, "Bag")
    if _text(element).strip():
        item = bag.appendChild(_rdf_element(graph, "li"))
        for child in list(element.childNodes):
            item.appendChild(child)
    return element.appendChild(bag)


def _add_subject(document: Document, graph: Element) -> Element:
    """In a description of its own, which XMP wants to be about the same thing as the others."""
    description = document.createElementNS(RDF, "rdf:Description")
    description.setAttribute("xmlns:rdf", RDF)
    description.setAttribute("xmlns:dc", DUBLIN_CORE)
    description.setAttribute(
        "rdf:about", next((each.getAttributeNS(RDF, "about") for each in _children(graph)), "")
    )
    subject = graph.appendChild(description).appendChild(document.createElementNS(DUBLIN_CORE, "dc:subject"))
    return subject.appendChild(_rdf_element(description, "Bag"))


def _extend(document: Document, container: Element, keywords: Sequence[str], separator: str = "\0") -> int:
    """Append the keywords that the list lacks. Returns how many."""
    present = {
        keyword_key(level.strip()) for item in _children(container) for level in _text(item).split(separator)
    }
    missing = [keyword for keyword in keywords if keyword_key(keyword) not in present]
    for keyword in missing:
        container.appendChild(_rdf_element(container, "li")).appendChild(document.createTextNode(keyword))
    return len(missing)


def _text(element: Element) -> str:
    return "".join(child.data for child in element.childNodes if isinstance(child, Text))


def _serialised(document: Document) -> bytes:
    for element in document.getElementsByTagName("*"):
        for attribute in element.attributes.values():
            attribute.value = attribute.value.translate(_HIDDEN_IN_ATTRIBUTES)
        for child in element.childNodes:
            if isinstance(child, Text):
                child.data = child.data.translate(_HIDDEN_IN_TEXT)
    return "".join(f"{node.toxml()}\n" for node in document.childNodes).translate(_REVEALED).encode()
