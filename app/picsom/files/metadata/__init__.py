"""Gather an image's keywords, date and description from every place where cameras and editors leave them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from pathlib import Path

from picsom.errors import InputError
from picsom.files.companions import beside, sidecars_to_read, takeout_files
from picsom.files.keywords import LEVEL_SEPARATOR, Hierarchy, clean_hierarchy, keyword_key
from picsom.files.metadata.containers import Blocks, find_blocks
from picsom.files.metadata.exif import exif_record
from picsom.files.metadata.iptc import reconciled
from picsom.files.metadata.properties import xmp_record
from picsom.files.metadata.record import Position, Record, merged
from picsom.files.metadata.takeout import takeout_record
from picsom.files.scanning import to_text
from picsom.files.xmp import parse_xmp, read_packet
from picsom.limits import MAX_KEYWORDS_PER_FILE

_EMBEDDED = ""
_BOOKKEEPING = ("darktable", "_Digikam_Internal_Tags_")
_LONGEST_TEXT = 2000
"""IPTC's limit for a caption."""
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(0xD800, 0xE000)])


@dataclass
class Metadata:
    lists: dict[str, list[Hierarchy]] = field(default_factory=dict)
    """The keywords of each sidecar, by its name, and of the file itself, unless it has no metadata at all."""
    taken: datetime | None = None
    """By the camera's clock, without a time zone."""
    caption: str | None = None
    creator: str | None = None
    rights: str | None = None
    camera: str | None = None
    position: Position | None = None
    notes: list[str] = field(default_factory=list)
    """What could not be read, and why. The keywords may then be incomplete."""

    @property
    def keywords(self) -> list[Hierarchy]:
        """The union of all lists, each keyword in its first spelling."""
        union: dict[Hierarchy, Hierarchy] = {}
        for hierarchy in chain.from_iterable(self.lists.values()):
            union.setdefault(_key(hierarchy), hierarchy)
        return list(union.values())


def read_metadata(path: Path) -> Metadata:
    """Read the sidecars and the image's header. Bad metadata gives a note, never an error."""
    notes: list[str] = []
    records: dict[str, Record] = {}
    # Sidecars come first: that is where an editor corrects a date.
    for name in sidecars_to_read(path.name, beside(path)):
        with _noting(f"The sidecar {to_text(name)}", notes):
            if packet := read_packet(path.with_name(name)):
                records[to_text(name)] = xmp_record([parse_xmp(packet)])
    if embedded := _embedded(path, notes):
        records[_EMBEDDED] = embedded
    for name in takeout_files(path.name, beside(path)):
        with _noting(f"The file {to_text(name)}", notes):
            if record := takeout_record(path.with_name(name)):
                records[to_text(name)] = record
    whole = merged(records.values())
    return Metadata(
        _keyword_lists(records, notes),
        next((record.taken for record in records.values() if record.taken), whole.digitised),
        _tidied(whole.caption),
        _tidied(whole.creator),
        _tidied(whole.rights),
        _tidied(whole.camera),
        whole.position,
        notes,
    )


@contextmanager
def _noting(source: str, notes: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # on damaged input, parsers raise errors of every kind
        reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        notes.append(f"{source} was passed over: {reason.rstrip('.')}.")


def _embedded(path: Path, notes: list[str]) -> Record | None:
    """None if the file has been stripped of its metadata, which is not to take its keywords off."""
    blocks, exif, xmp = Blocks(), Record(), Record()
    with _noting("The picture's metadata", notes), path.open("rb") as file:
        find_blocks(file, blocks)
        with _noting("The EXIF data", notes):
            exif = exif_record(blocks)
    with _noting("The picture's metadata", notes):
        xmp = xmp_record([parse_xmp(packet) for packet in blocks.xmp])
    if not (blocks.xmp or blocks.iptc or any(vars(exif).values())):
        return None
    edited = reconciled(xmp, blocks)
    # EXIF has the last word on what the camera knew, and the editors on what people wrote.
    camera = Record(exposed=exif.exposed, digitised=exif.digitised, position=exif.position)
    windows = [word for word in exif.names if word.strip() not in xmp.last_in_windows]
    return replace(merged([camera, edited, exif]), names=windows + edited.names)


def _keyword_lists(records: Mapping[str, Record], notes: list[str]) -> dict[str, list[Hierarchy]]:
    """A flat word that is a level of one of the file's hierarchies is that hierarchy's shadow."""
    refusals: dict[str, None] = {}

    def cleaned(entries: list[list[str]]) -> list[Hierarchy]:
        hierarchies = []
        for levels in entries:
            try:
                hierarchies.append(clean_hierarchy(LEVEL_SEPARATOR.join(levels).split(LEVEL_SEPARATOR)))
            except InputError as error:
                refusals[f"A keyword was passed over. {error}"] = None
        return list(filter(None, hierarchies))

    trees = {source: cleaned(record.hierarchies) for source, record in records.items()}
    flat = {
        source: cleaned([[word] for word in (record.words or []) + record.names])
        for source, record in records.items()
    }
    deep = [keyword for listed in (*trees.values(), *flat.values()) for keyword in listed if keyword[1:]]
    shadows = {(level,) for keyword in deep for level in _key(keyword)}
    lists, admitted = {}, set[Hierarchy]()
    for source in records:
        listed: dict[Hierarchy, Hierarchy] = {}
        for keyword in trees[source] + [word for word in flat[source] if _key(word) not in shadows]:
            if keyword[1:] and keyword[0] in _BOOKKEEPING:
                continue
            if (key := _key(keyword)) not in admitted and len(admitted) == MAX_KEYWORDS_PER_FILE:
                refusals[f"Keywords past the limit of {MAX_KEYWORDS_PER_FILE:,} were passed over."] = None
                break
            admitted.add(key)
            listed.setdefault(key, keyword)
        lists[source] = list(listed.values())
    notes += list(refusals)[-1:]
    return lists


def _key(hierarchy: Hierarchy) -> Hierarchy:
    return tuple(map(keyword_key, hierarchy))


def _tidied(text: str | None) -> str | None:
    return (text or "").translate(_CONTROLS).strip()[:_LONGEST_TEXT] or None
