"""What editors have written in XMP."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from picsom.files.metadata.record import Position, Record, camera_name, parse_date, position_at
from picsom.files.xmp import DIGIKAM, DIVISION_SLASH, LIGHTROOM, NAMESPACES, SUBJECT, WRITTEN, entry_key
from picsom.limits import MAX_KEYWORD_DEPTH

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_COORDINATE = re.compile(r"(-?\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2})\s*([NSEW]?)")
_UNNAMED_REGIONS = ("Focus", "BarCode")


def _spellings(name: str) -> set[str]:
    """A name as ElementTree has it. Windows and ExifTool differ on a namespace's last slash."""
    prefix, local = name.split(":")
    return {f"{{{uri}}}{local}" for uri in (NAMESPACES[prefix], NAMESPACES[prefix].rstrip("/"))}


class _Structure:
    """The image's own properties, or the fields of one that is a structure."""

    def __init__(self, holders: Sequence[Element]) -> None:
        self._holders = holders

    def elements(self, name: str) -> list[Element]:
        tags = _spellings(name)
        return [child for holder in self._holders for child in holder if child.tag in tags]

    def texts(self, name: str) -> list[str]:
        """A value may be an attribute, an element with text, or a list."""
        found = [holder.get(tag, "") for holder in self._holders for tag in _spellings(name)]
        found += [text for element in self.elements(name) for text in element.itertext()]
        return [text for text in map(str.strip, found) if text]

    def text(self, name: str) -> str:
        """Of several languages, the default."""
        items = (item for element in self.elements(name) for item in element.iter())
        default = [item.text for item in items if item.get(_LANGUAGE) == "x-default" and item.text]
        return next(iter(default + self.texts(name)), "")

    def members(self, *path: str) -> Iterator["_Structure"]:
        """The structures at the end of this path of properties, each of which may hold one or a list."""
        for element in self.elements(path[0]):
            for item in element.findall("*/rdf:li", NAMESPACES) or [element]:
                member = _Structure([item, *item.findall("rdf:Description", NAMESPACES)])
                yield from member.members(*path[1:]) if path[1:] else [member]


def xmp_record(roots: Sequence[Element]) -> Record:
    graphs = (graph for root in roots for graph in root.iter(f"{{{NAMESPACES['rdf']}}}RDF"))
    xmp = _Structure([description for graph in graphs for description in graph])
    words = [word.replace(DIVISION_SLASH, "/") for word in xmp.texts(SUBJECT.name)]
    windows = xmp.texts("MicrosoftPhoto:LastKeywordXMP")
    hierarchies = _hierarchies(xmp, words)
    if not hierarchies:
        # Windows puts whole paths into dc:subject, and copies that list to see if others have changed it.
        paths, kept = {entry for entry in windows if "/" in entry}, set(words or windows)
        hierarchies = [_split(entry, set()) for entry in windows if {entry, entry.split("/")[-1]} & kept]
        words = [word for word in words if word not in paths]
    return Record(
        words=words if words or xmp.elements(SUBJECT.name) else None,
        hierarchies=hierarchies,
        last_in_windows=windows,
        names=list(_names(xmp)),
        exposed=parse_date(xmp.text("exif:DateTimeOriginal")),
        created=parse_date(xmp.text("photoshop:DateCreated")),
        digitised=parse_date(xmp.text("xmp:CreateDate") or xmp.text("exif:DateTimeDigitized")),
        caption=xmp.text("dc:description") or xmp.text("dc:title"),
        creator="; ".join(xmp.texts("dc:creator")),
        rights=xmp.text("dc:rights"),
        camera=camera_name(xmp.text("tiff:Make"), xmp.text("tiff:Model")),
        position=_position(xmp.text("exif:GPSLatitude"), xmp.text("exif:GPSLongitude")),
    )


def _hierarchies(xmp: _Structure, words: list[str]) -> list[list[str]]:
    """Few editors keep all lists in step. So an entry of PicSOM's counts while the plainer lists agree."""
    written, flat = set(xmp.texts(WRITTEN.name)), set(map(entry_key, words))
    barred = [
        levels
        for entry in xmp.texts(LIGHTROOM.name)
        for levels in [entry.replace(DIVISION_SLASH, "/").split("|")]
        if LIGHTROOM.receipt(entry) not in written or entry_key(levels[-1]) in flat
    ]
    slashed = [entry for entry in xmp.texts(DIGIKAM.name) if DIGIKAM.receipt(entry) not in written]
    if not barred and not slashed:
        sets = xmp.texts("mediapro:CatalogSets") + xmp.texts("expressionmedia:CatalogSets")
        barred = [entry.split("|") for entry in sets]
        barred += _keyword_tree(xmp.members("mwg-kw:Keywords", "mwg-kw:Hierarchy"), [])
    names = flat | {entry_key(level) for levels in barred for level in levels}
    return barred + [_split(entry, names) for entry in slashed]


def _split(entry: str, names: set[str]) -> list[str]:
    """A slash separates levels, except within a name that another list has whole, such as AC/DC."""
    parts, levels = entry.split("/", 2 * MAX_KEYWORD_DEPTH), []
    while parts:
        whole = (count for count in range(len(parts), 1, -1) if entry_key("/".join(parts[:count])) in names)
        count = next(whole, 1)
        levels.append("/".join(parts[:count]).replace(DIVISION_SLASH, "/"))
        del parts[:count]
    return levels


def _keyword_tree(nodes: Iterator[_Structure], parents: list[str]) -> Iterator[list[str]]:
    """The MWG's own hierarchy, in which a leaf applies unless it says otherwise."""
    for node in nodes:
        levels = [*parents, node.text("mwg-kw:Keyword")]
        applied = node.text("mwg-kw:Applied").lower()
        if applied == "true" or not (applied or node.elements("mwg-kw:Children")):
            yield levels
        yield from _keyword_tree(node.members("mwg-kw:Children"), levels)


def _names(xmp: _Structure) -> Iterator[str]:
    yield from xmp.texts("Iptc4xmpExt:PersonInImage")
    for person in xmp.members("Iptc4xmpExt:PersonInImageWDetails"):
        yield person.text("Iptc4xmpExt:PersonName")
    for region in xmp.members("Iptc4xmpExt:ImageRegion"):
        yield from region.texts("Iptc4xmpExt:PersonInImage")
    for region in xmp.members("mwg-rs:Regions", "mwg-rs:RegionList"):
        if region.text("mwg-rs:Type") not in _UNNAMED_REGIONS:
            yield region.text("mwg-rs:Name")
    for region in xmp.members("MP:RegionInfo", "MPRI:Regions"):
        yield region.text("MPReg:PersonDisplayName")


def _position(latitude: str, longitude: str) -> Position | None:
    """Each is like 60,10.5N or 60,10,30N, or decimal."""
    degrees = []
    for text in (latitude, longitude):
        if not (match := _COORDINATE.fullmatch(text)):
            return None
        size = sum(float(part) / 60**place for place, part in enumerate(match[1].split(",")))
        degrees.append(-size if match[2] in ("S", "W") else size)
    return position_at(*degrees)
