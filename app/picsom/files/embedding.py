"""Put keywords into a copy of an image, with Exiv2, which comes with the `tagged` extra."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any, NamedTuple

from tifffile import TiffFile

from picsom.errors import InputError
from picsom.files.companions import beside, sidecars_to_read
from picsom.files.formats import RAW_SUFFIXES, suffix_of
from picsom.files.keywords import Hierarchy
from picsom.files.metadata.iptc import truncated
from picsom.files.metadata.record import legacy_text
from picsom.files.sidecars import merge_keywords
from picsom.files.xmp import KEYWORD_LISTS, read_packet

_WRITABLE = (b"\xff\xd8", b"\x89PNG", b"8BPS\0\1", b"\0\0\0\x0cjP  ")
_TIFF_PAGES = 4
"""Exiv2 drops any more."""
_OTHER_LISTS = (
    "Xmp.MicrosoftPhoto.LastKeyword",
    "Xmp.mediapro.CatalogSets",
    "Xmp.expressionmedia.CatalogSets",
    "Xmp.acdsee.categories",
    "Xmp.mwg-kw.",
    "Xmp.picsom.",
)
_IPTC_KEYWORDS, _IPTC_CHARACTER_SET = "Iptc.Application2.Keywords", "Iptc.Envelope.CharacterSet"
_UTF8 = "\x1b%G"
_exiv2_lock = Lock()
"""Its XMP parser has global state."""


class TaggedCopy(NamedTuple):
    content: bytes | Path
    sidecar: bytes | None
    """For a format in which the keywords have no place, or none where editors look."""


def check_available() -> ModuleType:
    try:
        import exiv2
    except ImportError:
        raise InputError("Copies with keywords in them need an extra: install picsom[tagged].") from None
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)  # its remarks name no file
    return exiv2


def tagged_copy(original: Path, keywords: Sequence[Hierarchy]) -> TaggedCopy:
    """These keywords take the place of the file's own. The pixels are copied as they are coded."""
    exiv2 = check_available()
    try:
        if not _has_a_place(original):
            sidecars = sidecars_to_read(original.name, beside(original))
            packet = read_packet(original.with_name(sidecars[-1])) if sidecars else b""
            return TaggedCopy(original, merge_keywords(packet, keywords))
        with _exiv2_lock:
            content = original.read_bytes()
            image = exiv2.ImageFactory.open(content)
            image.readMetadata()
            _replace_xmp(exiv2, image.xmpData(), keywords)
            _replace_iptc(exiv2, image.iptcData(), keywords)
            _erase(image.exifData(), ("Exif.Image.XPKeywords",))
            image.writeMetadata()
            return TaggedCopy(bytes(image.data()), None)
    except (exiv2.Exiv2Error, OSError, ValueError, InputError) as error:
        raise InputError(f"The keywords cannot be put into a copy: {str(error).rstrip('.')}.") from None


def _has_a_place(original: Path) -> bool:
    """Lightroom reads a DNG's own metadata, but the sidecar of any other RAW file."""
    if suffix_of(original.name) in RAW_SUFFIXES - {".dng"}:
        return False
    with original.open("rb") as file:
        head = file.read(12)
    if head.startswith((b"II*\0", b"MM\0*")):
        with TiffFile(original) as tiff:
            return len(tiff.pages) <= _TIFF_PAGES
    return head.startswith(_WRITABLE) or head.endswith(b"WEBP")


def _replace_xmp(exiv2: ModuleType, xmp: Any, keywords: Sequence[Hierarchy]) -> None:
    keys = ["Xmp." + kind.name.replace(":", ".") for kind in KEYWORD_LISTS]
    _erase(xmp, (*keys, *_OTHER_LISTS))
    for key, kind in zip(keys, KEYWORD_LISTS, strict=True):
        entries = exiv2.XmpArrayValue(getattr(exiv2.TypeId, f"xmp{kind.container}"))
        for entry in dict.fromkeys(map(kind.entry, keywords)):
            entries.read(entry)
        xmp.add(exiv2.XmpKey(key), entries)


def _replace_iptc(exiv2: ModuleType, iptc: Any, keywords: Sequence[Hierarchy]) -> None:
    """By the MWG's guidelines, IPTC is kept in step where a file has it, and then all of it is UTF-8."""
    if iptc.empty():
        return
    _erase(iptc, (_IPTC_KEYWORDS, _IPTC_CHARACTER_SET))
    for datum in iptc:
        if datum.typeId() == exiv2.TypeId.string:
            datum.setValue(legacy_text(datum.toString().encode(errors="surrogateescape")))
    iptc[_IPTC_CHARACTER_SET] = _UTF8
    for word in dict.fromkeys(truncated(keyword[-1]) for keyword in keywords):
        iptc.add(exiv2.IptcKey(_IPTC_KEYWORDS), exiv2.StringValue(word))


def _erase(data: Any, prefixes: tuple[str, ...]) -> None:
    position = data.begin()
    while position != data.end():
        if position.key().startswith(prefixes):
            position = data.erase(position)
        else:
            next(position)
