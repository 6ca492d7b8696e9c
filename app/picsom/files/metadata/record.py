"""What one place in or beside a file says about the image, and the values that all places share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime

Position = tuple[float, float]
"""Latitude and longitude, in degrees north and east."""

_DATE = re.compile(r"(\d{4})(?:[-:/.]?(\d\d)(?:[-:/.]?(\d\d)(?:[T ]?(\d\d):?(\d\d)(?::?(\d\d))?)?)?)?")


@dataclass
class Record:
    words: list[str] | None = None
    """The flat list of keywords. None where there is no such list, as opposed to an empty one."""
    hierarchies: list[list[str]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """Of people and regions, and Windows' keywords: flat, and no copy of `words`."""
    last_in_windows: list[str] = field(default_factory=list)
    """The keywords when Windows last saved the file. Its list in EXIF stays so, whatever others edit."""
    exposed: datetime | None = None
    """DateTimeOriginal, which a camera writes."""
    created: datetime | None = None
    """DateCreated, which an archivist writes."""
    digitised: datetime | None = None
    caption: str | None = None
    creator: str | None = None
    rights: str | None = None
    camera: str | None = None
    position: Position | None = None

    @property
    def taken(self) -> datetime | None:
        """Scanners, and cameras on a copy stand, give the moment of copying as the original's too."""
        is_copy = self.exposed == self.digitised
        if is_copy and self.exposed and self.created and self.created.year < self.exposed.year:
            return self.created
        return self.exposed or self.created


def merged(records: Iterable[Record]) -> Record:
    """Each field from the first record that has it."""
    whole = Record()
    for record in records:
        for each in fields(Record):
            setattr(whole, each.name, getattr(whole, each.name) or getattr(record, each.name))
    return whole


def parse_date(text: str) -> datetime | None:
    """EXIF's, IPTC's or XMP's form. An unknown month or day may be 00; an unset clock writes zeros."""
    if not (match := _DATE.match(text.strip())):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    try:
        return datetime(year, month or 1, day or 1, hour, minute, second)
    except ValueError:
        return None


def legacy_text(data: bytes) -> str:
    """EXIF's and IPTC's text, as the MWG guidelines read it: UTF-8 if it is valid as that."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "ignore")


def camera_name(make: str, model: str) -> str | None:
    """Many models begin with their maker's name."""
    maker = make.split()[:1]
    is_named = not maker or maker[0].casefold() in model.casefold()
    return (model if is_named else f"{make} {model}").strip() or None


def position_at(latitude: float, longitude: float) -> Position | None:
    """A receiver without a fix writes zeros."""
    is_real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude, longitude) != (0, 0)
    return (latitude, longitude) if is_real else None
