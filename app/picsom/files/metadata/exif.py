"""What a camera, or Windows, has written in EXIF."""

import re
import struct
from contextlib import suppress
from datetime import datetime

from PIL.ExifTags import GPS, Base

from picsom.files.metadata.containers import Blocks, Directory
from picsom.files.metadata.record import Position, Record, camera_name, legacy_text, parse_date, position_at

_NO_CAPTION = re.compile(r"(.* )?(DIGITAL CAMERA|DSC|Digital StillCamera)|default|Exif_JPEG_PICTURE|DCIM\\.*")
# Reconyx camera traps: how the maker note begins, and the offset and layout of the time in it, which is
# second, minute, hour, then day and month in either order, then year. From ExifTool's table of their tags.
_TRAP_CLOCKS = {
    b"\x01\xf1": (22, "<6H", "month first"),
    b"RECONYXUF\0": (59, "<5BH", "day first"),
    b"RECONYXH2\0": (62, "<6H", "day first"),
    b"RECONYXMF\0": (78, "<6H", "month first"),
    b"RECONYXHF4K\0": (47, "<5BH", "day first"),
}


def exif_record(blocks: Blocks) -> Record:
    main, camera = blocks.main, blocks.camera
    # TIFF/EP, on which some RAW formats build, has the date in the main directory.
    exposed = parse_date(_text(camera, Base.DateTimeOriginal) or _text(main, Base.DateTimeOriginal))
    trapped = _trap_time(camera.get(Base.MakerNote))
    caption, make, model = (_text(main, tag) for tag in (Base.ImageDescription, Base.Make, Base.Model))
    is_the_cameras = caption in (make, model) or _NO_CAPTION.fullmatch(caption)
    return Record(
        names=[word for word in _windows_text(main, Base.XPKeywords).split(";") if word],
        exposed=exposed or trapped,
        digitised=parse_date(_text(camera, Base.DateTimeDigitized)),
        caption=_windows_text(main, Base.XPTitle) or (None if is_the_cameras else caption),
        creator=_text(main, Base.Artist) or _windows_text(main, Base.XPAuthor),
        rights=_text(main, Base.Copyright),
        camera=camera_name(make, model) or ("Reconyx" if trapped else None),
        position=_position(blocks.gps),
    )


def _text(tags: Directory, tag: int) -> str:
    value = tags.get(tag)
    data = value.encode("latin-1") if isinstance(value, str) else value  # undoes Pillow's decoding
    return legacy_text(data.strip(b" \0").partition(b"\0")[0]).strip() if isinstance(data, bytes) else ""


def _windows_text(tags: Directory, tag: int) -> str:
    return bytes(tags.get(tag, b"")).decode("utf-16-le", "ignore").partition("\0")[0]


def _trap_time(note: object) -> datetime | None:
    for signature, (offset, layout, order) in _TRAP_CLOCKS.items():
        if isinstance(note, bytes) and note.startswith(signature):
            with suppress(struct.error, ValueError):
                second, minute, hour, day, month, year = struct.unpack_from(layout, note, offset)
                month, day = (day, month) if order == "month first" else (month, day)
                return datetime(year, month, day, hour, minute, second)
    return None


def _position(gps: Directory) -> Position | None:
    def degrees(tag: int, negative: bool) -> float:
        size = sum(float(part) / 60**place for place, part in enumerate(gps[tag]))
        return -size if negative else size

    try:
        return position_at(
            degrees(GPS.GPSLatitude, _text(gps, GPS.GPSLatitudeRef).upper() == "S"),
            degrees(GPS.GPSLongitude, _text(gps, GPS.GPSLongitudeRef).upper() == "W"),
        )
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
