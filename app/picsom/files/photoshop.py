"""Photoshop's image resources, which its documents hold, and JPEGs, TIFFs and PNGs too."""

from typing import IO

from picsom.limits import MAX_METADATA_BYTES

SIGNATURE = b"8BPS"
IPTC, ICC_PROFILE, EXIF, XMP, IPTC_DIGEST = 0x0404, 0x040F, 0x0422, 0x0424, 0x0425
_HEADER_BYTES = 26


def resources_in(data: bytes) -> dict[int, bytes]:
    """Each has a number, a name and its data. The last two are padded to an even length."""
    resources, at = {}, 0
    while data.startswith(b"8BIM", at) and at + 12 <= len(data):
        start = at + 6 + (data[at + 6] + 2 & ~1) + 4
        length = int.from_bytes(data[start - 4 : start])
        resources[int.from_bytes(data[at + 4 : at + 6])] = data[start : start + length]
        at = start + length + length % 2
    return resources


def document_resources(file: IO[bytes]) -> dict[int, bytes]:
    """Of a PSD or PSB, which is left at the section after them."""
    file.seek(_HEADER_BYTES)
    file.seek(int.from_bytes(file.read(4)) + file.tell())  # past the palette
    length, start = int.from_bytes(file.read(4)), file.tell()
    data = file.read(min(length, 2 * MAX_METADATA_BYTES))
    file.seek(start + length)
    return resources_in(data)
