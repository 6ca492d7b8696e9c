"""Bring an XMP sidecar's keywords up to date, and keep everything that other programs have put in it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.dom.minidom import Document, Element, Text
from xml.parsers.expat import ExpatError

from defusedxml.minidom import parseString

from picsom.errors import InputError
from picsom.files.companions import beside, sidecar_name, sidecars_to_write
from picsom.files.delivery import replacing
from picsom.files.keywords import Hierarchy
from picsom.files.xmp import (
    KEYWORD_LISTS,
    NAMESPACES,
    WRITTEN,
    KeywordList,
    entry_key,
    parse_xmp,
    read_packet,
    unpadded,
)

__all__ = ["Sidecar", "merge_keywords", "sidecar_name", "updated_sidecars", "write_sidecar"]

_RDF = NAMESPACES["rdf"]
_BLANK = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="{_RDF}"/>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()
_LONGEST_NAME = 255

# minidom writes some white space as it is, and the next reader would turn it into a space.
# It passes as control characters, which no XML document can hold.
_HIDDEN_IN_ATTRIBUTES = {ord("\t"): 1, ord("\n"): 2, ord("\r"): 3}
_HIDDEN_IN_TEXT = {ord("\r"): 3}
_REVEALED = {1: "&#9;", 2: "&#10;", 3: "&#13;"}


class Sidecar(NamedTuple):
    path: Path
    packet: bytes
    changed: bool
    """The packet differs from what the file holds."""


def updated_sidecars(image: Path, keywords: Sequence[Hierarchy]) -> list[Sidecar]:
    """The image's own sidecars, as they should be. If it has none, it gets one only for a keyword."""
    sidecars, exists = [], beside(image)
    for name in sidecars_to_write(image.name, exists):
        path = image.with_name(name)
        if not (keywords or exists(name)):
            continue
        if not exists(name) and len(os.fsencode(name)) > _LONGEST_NAME:
            raise InputError(f"{image} can have no sidecar: its name would be too long.")
        try:
            before = read_packet(path) if exists(name) else b""
            after = merge_keywords(before, keywords)
        except (InputError, ExpatError, OSError, RecursionError) as error:
            raise InputError(f"{path} is left as it is: {error}.") from None
        sidecars.append(Sidecar(path, after, after != before))
    return sidecars


def write_sidecar(sidecar: Sidecar, image: Path) -> None:
    """It keeps its owner and mode. A new one gets the image's, so that the same people can edit it."""
    with replacing(sidecar.path) as file:
        model = sidecar.path if sidecar.path.exists() else image
        status = model.stat()
        if hasattr(os, "chown"):
            # Only root may give a file away, but anyone may hand it to a group of their own.
            for owner in (-1, status.st_uid):
                with suppress(OSError):
                    os.chown(file.name, owner, status.st_gid)
        with suppress(OSError):  # some file systems have no modes
            if model == image:
                os.chmod(file.name, status.st_mode & 0o666 | 0o600)
        file.write(sidecar.packet)


def merge_keywords(packet: bytes, keywords: Sequence[Hierarchy]) -> bytes:
    """Add the keywords to each list, and take off those that an earlier call added and that are now gone.

    The packet itself records what was added. It comes back untouched if there is nothing to do.
    """
    if packet:
        parse_xmp(packet)  # refuses what is damaged or too large
    document = parseString(unpadded(packet or _BLANK))  # type: ignore[arg-type]  # it takes bytes too
    graphs = document.getElementsByTagNameNS(_RDF, "RDF")
    if not graphs:
        raise InputError("it is not XMP")
    written = _List(graphs[0], WRITTEN)
    receipts, ours, changed = set(written.entries()), [], False
    for kind in KEYWORD_LISTS:
        wanted, listed = dict.fromkeys(map(kind.entry, keywords)), _List(graphs[0], kind)
        stale = {entry for entry in listed.entries() if kind.receipt(entry) in receipts} - wanted.keys()
        listed.remove(stale)
        present = set(map(entry_key, listed.entries()))
        added = {entry_key(entry): entry for entry in wanted if entry_key(entry) not in present}.values()
        ours += [receipt for receipt in map(kind.receipt, listed.entries()) if receipt in receipts]
        ours += map(kind.receipt, added)
        listed.extend(list(added))
        changed |= bool(stale or added)
    if packet and not changed and receipts == set(ours):
        return packet
    written.remove(receipts)
    written.extend(ours)
    return _serialised(document)


class _List:
    """A property of the image that holds a list. It is made when it gets its first entry."""

    def __init__(self, graph: Element, kind: KeywordList) -> None:
        self._graph, self._kind = graph, kind
        self._prefix, name = kind.name.split(":")
        self._containers: list[Element] = []
        for description in _children(graph):
            if description.hasAttributeNS(NAMESPACES[self._prefix], name):
                raise InputError(f"its {name} is not a list")
            self._containers += [
                next(_children(element), None) or self._add_container(element)
                for element in _children(description)
                if (element.namespaceURI, element.localName) == (NAMESPACES[self._prefix], name)
            ]

    def entries(self) -> list[str]:
        return [_text(item) for container in self._containers for item in _children(container)]

    def remove(self, entries: set[str]) -> None:
        for container in self._containers:
            for item in [item for item in _children(container) if _text(item) in entries]:
                container.removeChild(item)

    def extend(self, entries: Sequence[str]) -> None:
        if entries and not self._containers:
            self._containers.append(self._add_container(self._add_property()))
        for entry in entries:
            item = self._containers[0].appendChild(self._rdf_element("li"))
            item.appendChild(self._document.createTextNode(entry))

    @property
    def _document(self) -> Document:
        assert self._graph.ownerDocument is not None
        return self._graph.ownerDocument

    def _rdf_element(self, name: str) -> Element:
        prefix = self._graph.prefix
        return self._document.createElementNS(_RDF, f"{prefix}:{name}" if prefix else name)

    def _add_container(self, element: Element) -> Element:
        """A value that was written without one is put into it."""
        container = self._rdf_element(self._kind.container)
        if _text(element):
            item = container.appendChild(self._rdf_element("li"))
            for child in list(element.childNodes):
                item.appendChild(child)
        return element.appendChild(container)

    def _add_property(self) -> Element:
        """In a description of its own, which XMP wants to be about the same thing as the others."""
        about = next((each.getAttributeNS(_RDF, "about") for each in _children(self._graph)), "")
        description = self._graph.appendChild(self._document.createElementNS(_RDF, "rdf:Description"))
        for prefix in ("rdf", self._prefix):
            description.setAttribute(f"xmlns:{prefix}", NAMESPACES[prefix])
        description.setAttribute("rdf:about", about)
        self._graph.appendChild(self._document.createTextNode("\n"))
        return description.appendChild(
            self._document.createElementNS(NAMESPACES[self._prefix], self._kind.name)
        )


def _children(parent: Element) -> Iterator[Element]:
    return (child for child in parent.childNodes if isinstance(child, Element))


def _text(element: Element) -> str:
    return "".join(child.data for child in element.childNodes if isinstance(child, Text)).strip()


def _serialised(document: Document) -> bytes:
    for element in document.getElementsByTagName("*"):
        for attribute in element.attributes.values():
            attribute.value = attribute.value.translate(_HIDDEN_IN_ATTRIBUTES)
        for child in element.childNodes:
            if isinstance(child, Text):
                child.data = child.data.translate(_HIDDEN_IN_TEXT)
    return "".join(f"{node.toxml()}\n" for node in document.childNodes).translate(_REVEALED).encode()
