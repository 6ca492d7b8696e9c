"""Gather an image's keywords and date from every place where editors leave them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from pathlib import Path

from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

from picsom.errors import InputError
from picsom.files.formats import sidecars_of
from picsom.files.keywords import Hierarchy, clean_hierarchy, keyword_key
from picsom.files.opening import UnknownFormatError, late_png_metadata, open_image
from picsom.files.scanning import to_text
from picsom.files.xmp import parse_xmp, read_packet, xmp_dates, xmp_keywords
from picsom.limits import MAX_KEYWORDS_PER_FILE

_IPTC_KEYWORDS, _IPTC_DATE, _IPTC_CHARACTER_SET = (2, 25), (2, 55), (1, 90)
_EMBEDDED = ""
_IPTC_UTF8 = b"\x1b%G"
_DATE = re.compile(r"(\d{4})(?:[-:]?(\d\d)(?:[-:]?(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?)?)?")


@dataclass
class Metadata:
    lists: dict[str, list[Hierarchy]] = field(default_factory=dict)
    """The keywords of each sidecar, by its name, and of the image, if it has a place for them."""
    taken: datetime | None = None
    """By the camera's clock, without a time zone."""
    notes: list[str] = field(default_factory=list)
    """What could not be read, and why. The keywords may then be incomplete."""

    @property
    def keywords(self) -> list[Hierarchy]:
        """The union of all lists, each keyword in its first spelling."""
        union: dict[Hierarchy, Hierarchy] = {}
        for hierarchy in chain.from_iterable(self.lists.values()):
            union.setdefault(_key(hierarchy), hierarchy)
        return list(union.values())


def _key(hierarchy: Hierarchy) -> Hierarchy:
    return tuple(map(keyword_key, hierarchy))


def read_metadata(path: Path) -> Metadata:
    """Read the sidecars and the image's header. Bad metadata gives a note, never an error."""
    reader = _Reader()
    # Sidecars come first: that is where an editor corrects a date.
    for sidecar in sidecars_of(path):
        with reader.noting(f"The sidecar {to_text(sidecar.name)}"):
            reader.read_xmp(read_packet(sidecar), to_text(sidecar.name))
    with reader.noting("The picture's metadata"), path.open("rb") as file:
        image = open_image(file)
        if image.format == "PNG":
            image.info |= late_png_metadata(file)
        with reader.noting("The EXIF data"):
            reader.read_exif(image)
        with reader.noting("The picture's metadata"):
            reader.read_xmp(image.info.get("xmp") or b"", _EMBEDDED)
        with reader.noting("The IPTC data"):
            reader.read_iptc(image)
    return reader.metadata


class _Reader:
    def __init__(self) -> None:
        self.metadata = Metadata()
        self._sources: dict[Hierarchy, set[str]] = {}

    @contextmanager
    def noting(self, source: str) -> Iterator[None]:
        try:
            yield
        except UnknownFormatError:
            pass  # camera RAW, whose keywords are in sidecars
        except Exception as error:  # on damaged input, parsers raise errors of every kind
            reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
            self.metadata.notes.append(f"{source} was passed over: {reason.rstrip('.')}.")

    def read_xmp(self, packet: bytes | str, source: str) -> None:
        if packet:
            root = parse_xmp(packet.encode() if isinstance(packet, str) else packet)
            self._add_date(xmp_dates(root))
            self._add_keywords(xmp_keywords(root), source)

    def read_exif(self, image: Image.Image) -> None:
        exif = Image.Image.getexif(image)  # the PNG plug-in's own method would decode the pixels
        if windows := exif.get(ExifTags.Base.XPKeywords):
            text = bytes(windows).decode("utf-16-le", "ignore").partition("\0")[0]
            self._add_keywords(([word] for word in text.split(";")), _EMBEDDED)
        camera = exif.get_ifd(ExifTags.IFD.Exif)
        tags = ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTimeDigitized
        self._add_date(str(camera[tag]) for tag in tags if tag in camera)

    def read_iptc(self, image: ImageFile.ImageFile) -> None:
        if not (records := IptcImagePlugin.getiptcinfo(image)):
            return
        if isinstance(day := records.get(_IPTC_DATE), bytes):
            self._add_date([day.decode("ascii", "ignore")])
        words = records.get(_IPTC_KEYWORDS) or []
        encoding = "utf-8" if records.get(_IPTC_CHARACTER_SET) == _IPTC_UTF8 else "cp1252"
        words = [words] if isinstance(words, bytes) else words
        self._add_keywords(
            ([word.decode(encoding, "ignore").rstrip("\0")] for word in words if word), _EMBEDDED
        )

    def _add_keywords(self, keywords: Iterable[list[str]], source: str) -> None:
        refusal, listed = None, self.metadata.lists.setdefault(source, [])
        for levels in keywords:
            try:
                hierarchy = clean_hierarchy(levels)
            except InputError as error:
                refusal = f"A keyword was passed over. {error}"
                continue
            if not (key := _key(hierarchy)) or source in self._sources.get(key, ()):
                continue
            if key not in self._sources and len(self._sources) == MAX_KEYWORDS_PER_FILE:
                refusal = f"Keywords past the limit of {MAX_KEYWORDS_PER_FILE:,} were passed over."
                break
            self._sources.setdefault(key, set()).add(source)
            listed.append(hierarchy)
        if refusal:
            self.metadata.notes.append(refusal)

    def _add_date(self, texts: Iterable[str]) -> None:
        self.metadata.taken = self.metadata.taken or next(filter(None, map(_parse_date, texts)), None)


def _parse_date(text: str) -> datetime | None:
    """EXIF's, IPTC's or XMP's form. XMP may stop at the year or month; an unset clock writes zeros."""
    if not (match := _DATE.match(text.strip())):
        return None
    year, month, day, hour, minute, second = match.groups()
    try:
        return datetime(
            int(year), int(month or 1), int(day or 1), int(hour or 0), int(minute or 0), int(second or 0)
        )
    except ValueError:
        return None
