"""Find the EXIF, IPTC and XMP blocks in each kind of file, without decoding its pixels."""

import io
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from PIL import ExifTags, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from picsom.files import photoshop
from picsom.files.boxes import boxes, is_boxed
from picsom.files.opening import UnknownFormatError, open_image
from picsom.limits import MAX_METADATA_BYTES

Directory = Mapping[int, Any]
"""One of EXIF's tables of tags."""

_PHOTOSHOP_SEGMENT = b"Photoshop 3.0\0"
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PANASONIC_PREVIEW = 0x2E
_RAF_PREVIEW_AT = 84
_UUIDS = {
    bytes.fromhex("be7acfcb97a942e89c71999491e3afac"): b"xml ",
    bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38"): b"iptc",
    bytes.fromhex("0537cdab9d0c4431a72afa561f2a113e"): b"Exif",
    b"JpgTiffExif->JP2": b"Exif",
    bytes.fromhex("85c0b687820f11e08111f4ce462b6a48"): b"moov",  # Canon's, which holds the next three
}
_CANON_DIRECTORIES = {b"CMT1": "main", b"CMT2": "camera", b"CMT4": "gps"}


@dataclass
class Blocks:
    main: Directory = field(default_factory=dict)
    camera: Directory = field(default_factory=dict)
    gps: Directory = field(default_factory=dict)
    xmp: list[bytes] = field(default_factory=list)
    iptc: bytes = b""
    iptc_digest: bytes = b""
    """The MD5 of the IPTC block, from when a program last brought it into line with the XMP."""


def find_blocks(file: IO[bytes], blocks: Blocks) -> None:
    """A damaged file may raise anything. What was found before the damage is then in `blocks`."""
    file.seek(0)
    head = file.read(16)
    if head.startswith((b"II", b"MM")) and b"HEAP" not in head:  # Canon's CRW is no TIFF
        _from_tiff(file, blocks)
    elif head.startswith(b"FUJIFILM"):
        file.seek(_RAF_PREVIEW_AT)
        file.seek(int.from_bytes(file.read(4)))
        _from_pillow(io.BytesIO(file.read(MAX_METADATA_BYTES)), blocks)
    elif head.startswith(b"\0MRM"):
        _add_exif(file.read(MAX_METADATA_BYTES), blocks)
    elif head.startswith(_PNG_SIGNATURE):
        _from_png(file, blocks)
    elif head.startswith(b"GIF8"):
        blocks.xmp += re.findall(rb"XMP DataXMP(<[^\x01]*)\x01\xff", file.read(MAX_METADATA_BYTES))[:1]
    elif head.startswith(photoshop.SIGNATURE):
        resources = photoshop.document_resources(file)
        blocks.xmp += filter(None, [resources.get(photoshop.XMP)])
        _add_iptc(resources, blocks)
        _add_exif(resources.get(photoshop.EXIF, b""), blocks)
    elif is_boxed(head):
        _from_boxes(file, blocks, 0, file.seek(0, io.SEEK_END))
    elif head.startswith((b"\xff\xd8", b"RIFF")) or head[4:8] == b"ftyp":
        _from_pillow(file, blocks)


def _from_pillow(file: IO[bytes], blocks: Blocks) -> None:
    """JPEG, WebP, AVIF and HEIC. Fujifilm and Panasonic keep a RAW file's metadata in its JPEG preview."""
    file.seek(0)
    try:
        image = open_image(file)
    except UnknownFormatError:
        return  # the decoder says what is wrong
    if packet := image.info.get("xmp") or b"":
        blocks.xmp.append(packet)
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        # A block of more than 64 KB is spread over several segments.
        segments = [data for _, data in image.applist]
        parts = [data[len(_PHOTOSHOP_SEGMENT) :] for data in segments if data.startswith(_PHOTOSHOP_SEGMENT)]
        _add_iptc(photoshop.resources_in(b"".join(parts)), blocks)
        blocks.xmp += _extended_xmp(packet, segments)
    _add_exif(image.info.get("exif") or b"", blocks)


def _extended_xmp(packet: bytes, segments: list[bytes]) -> list[bytes]:
    """The extension that the packet names, if it holds any list. A phone's is megabytes of depth map."""
    if not (named := re.search(rb"HasExtendedXMP\W+(\w{32})", packet)):
        return []
    head = _EXTENDED_XMP + named[1]
    # After the digest come the whole length and the part's offset, by which the parts sort.
    whole = b"".join(part[len(head) + 8 :] for part in sorted(segments) if part.startswith(head))
    return [whole] if b":li" in whole else []


def _from_tiff(file: IO[bytes], blocks: Blocks) -> None:
    tags = _read_exif(file, blocks)
    # Writers give these tags all manner of types.
    data = TiffImagePlugin.ImageFileDirectory_v1.from_v2(tags).tagdata
    if data.get(_PANASONIC_PREVIEW, b"").startswith(b"\xff\xd8"):
        _from_pillow(io.BytesIO(data[_PANASONIC_PREVIEW]), blocks)
    if packet := data.get(TiffImagePlugin.XMP):
        blocks.xmp.insert(0, packet)
    _add_iptc(photoshop.resources_in(data.get(TiffImagePlugin.PHOTOSHOP_CHUNK, b"")), blocks)
    blocks.iptc = data.get(TiffImagePlugin.IPTC_NAA_CHUNK, blocks.iptc)


def _from_png(file: IO[bytes], blocks: Blocks) -> None:
    """Metadata may follow the pixels, where Pillow finds it only by decoding."""
    file.seek(len(_PNG_SIGNATURE))
    stream = PngImagePlugin.PngStream(file)
    with suppress(struct.error, SyntaxError):  # a file may be cut off, and the decoder says so
        while (chunk := stream.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in (b"iTXt", b"tEXt", b"zTXt", b"eXIf") and length <= MAX_METADATA_BYTES:
                stream.call(kind, start, length)
            file.seek(start + length + 4)  # and the checksum

    def profile(name: str) -> bytes:
        """As ImageMagick and Exiv2 write one: a blank line, its name, its length, then hexadecimal."""
        return bytes.fromhex("".join(stream.im_text.get(f"Raw profile type {name}", "").split("\n")[3:]))

    if packet := stream.im_info.get("xmp") or profile("xmp"):
        blocks.xmp.append(packet)
    iptc = profile("iptc") or profile("8bim")
    _add_iptc(photoshop.resources_in(iptc) if iptc.startswith(b"8BIM") else {photoshop.IPTC: iptc}, blocks)
    _add_exif(stream.im_info.get("exif") or profile("exif") or profile("APP1"), blocks)


def _from_boxes(file: IO[bytes], blocks: Blocks, first: int, last: int) -> None:
    """JPEG 2000, JPEG XL and Canon's CR3."""
    for kind, start, end in boxes(file, first, last):
        if kind == b"uuid":
            kind, start = _UUIDS.get(file.read(16), kind), start + 16
        if kind == b"moov":
            _from_boxes(file, blocks, start, end)
        if kind not in (b"xml ", b"iptc", b"Exif", b"brob", *_CANON_DIRECTORIES):
            continue
        data = file.read(min(end - start, MAX_METADATA_BYTES + 1))
        if kind == b"brob" and (kind := data[:4]) in (b"xml ", b"Exif"):
            from imagecodecs import brotli_decode

            data = bytes(brotli_decode(data[4:], out=MAX_METADATA_BYTES))
        if kind == b"xml ":
            blocks.xmp.append(data)
        elif kind == b"iptc":
            blocks.iptc = data
        elif kind == b"Exif":
            _add_exif(data, blocks)
        elif kind in _CANON_DIRECTORIES:
            setattr(blocks, _CANON_DIRECTORIES[kind], _directory(io.BytesIO(data)))


def _add_exif(data: bytes, blocks: Blocks) -> None:
    """Each container puts something else before the TIFF header."""
    if header := re.search(rb"II\*\0|MM\0\*", data):
        _read_exif(io.BytesIO(data[header.start() :]), blocks)


def _read_exif(tiff: IO[bytes], blocks: Blocks) -> TiffImagePlugin.ImageFileDirectory_v2:
    blocks.main = tags = _directory(tiff)
    for name, pointer in (("camera", ExifTags.IFD.Exif), ("gps", ExifTags.IFD.GPSInfo)):
        if isinstance(offset := tags.get(pointer), int) and offset:
            setattr(blocks, name, _directory(tiff, offset))
    return tags


def _directory(tiff: IO[bytes], offset: int | None = None) -> TiffImagePlugin.ImageFileDirectory_v2:
    """By default the first. Olympus and Panasonic have put other numbers in the place of TIFF's 42."""
    tiff.seek(0)
    head = tiff.read(16)
    if not head.startswith(b"II+"):
        head = (b"II*\0" if head.startswith(b"II") else b"MM\0*") + head[4:8]
    tags = TiffImagePlugin.ImageFileDirectory_v2(head)
    tiff.seek(offset or tags.next)
    tags.load(tiff)
    return tags


def _add_iptc(resources: Mapping[int, bytes], blocks: Blocks) -> None:
    blocks.iptc = resources.get(photoshop.IPTC, blocks.iptc)
    blocks.iptc_digest = resources.get(photoshop.IPTC_DIGEST, blocks.iptc_digest)
