"""Show an image whose colours are given by code points (ITU-T H.273), as HDR and wide-gamut ones' are."""

import io
import struct
from typing import IO, NamedTuple

import numpy as np
from PIL import Image

from picsom.arrays import Floats
from picsom.files.boxes import boxes, find_box

_PQ, _HLG = 16, 18
_WHITE_NITS, _HLG_PEAK_NITS = 203, 1000
"""Diffuse white, and the display for which HLG is rendered (ITU-R BT.2408)."""
_KNEE = 0.7
"""Light up to this share of white is kept as it is. All that is brighter is rolled off into the rest."""
# From linear light in other primaries to sRGB's: BT.2020's (ITU-R BT.2407) and Display P3's.
_TO_SRGB = {
    9: np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], "f4"),
    12: np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]], "f4"),
}
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], "f4")
_ROWS_AT_ONCE = 256


class CodePoints(NamedTuple):
    primaries: int
    transfer: int

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)

    @property
    def is_wide(self) -> bool:
        return self.primaries in _TO_SRGB


def code_points(file: IO[bytes]) -> CodePoints | None:
    """Of a PNG, an AVIF or a HEIC. Pillow does not pass them on."""
    file.seek(0)
    if file.read(8).endswith(b"ftyp"):
        return _of_primary_item(file)
    while len(head := file.read(8)) == 8 and not head.endswith(b"IDAT"):
        if head.endswith(b"cICP"):
            return CodePoints(*file.read(2))
        file.seek(int.from_bytes(head[:4]) + 4, 1)
    return None


def _of_primary_item(file: IO[bytes]) -> CodePoints | None:
    """Another item, such as a gain map's result, may be HDR where the image is not (ISO 23008-12)."""
    paths = (b"meta", b"pitm"), (b"meta", b"iprp", b"ipma"), (b"meta", b"iprp", b"ipco")
    primary, links, properties = (find_box(file, *path) for path in paths)
    if not (primary and links and properties):
        return None
    numbers, at = [], 8
    id_bytes, number_bytes = 4 if links[0] else 2, 1 + (links[3] & 1)
    while at + id_bytes < len(links):
        start = at + id_bytes + 1
        item, at = int.from_bytes(links[at : start - 1]), start + links[start - 1] * number_bytes
        if item == int.from_bytes(primary[4:]):
            places = range(start, at, number_bytes)
            numbers = [
                int.from_bytes(links[i : i + number_bytes]) % 2 ** (8 * number_bytes - 1) for i in places
            ]
    for number, (kind, start, _) in enumerate(boxes(io.BytesIO(properties), 0, len(properties)), 1):
        if number in numbers and kind == b"colr" and properties.startswith(b"nclx", start):
            return CodePoints(*struct.unpack_from(">HH", properties, start + 4))
    return None


def to_display(image: Image.Image, points: CodePoints) -> Image.Image:
    """From an RGB image to sRGB."""
    pixels, light_of = np.array(image), _light(np.arange(256) / 255, points.transfer).astype(np.float32)
    for top in range(0, len(pixels), _ROWS_AT_ONCE):
        light = light_of[pixels[top : top + _ROWS_AT_ONCE]]
        if points.transfer == _HLG:
            light *= (light @ _BT2020_LUMINANCE)[..., None] ** 0.2 * (_HLG_PEAK_NITS / _WHITE_NITS)
        if points.is_wide:
            light = np.maximum(light @ _TO_SRGB[points.primaries].T, 0)
        if points.is_hdr:
            # Reinhard's curve above the knee, on the brightest channel, so that hues stay.
            peak = np.maximum(light.max(-1, keepdims=True), _KNEE)
            light *= (_KNEE + (1 - _KNEE) * (peak - _KNEE) / (peak + 1 - 2 * _KNEE)) / peak
        coded = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
        pixels[top : top + _ROWS_AT_ONCE] = np.minimum(coded, 1) * 255 + 0.5
    return Image.fromarray(pixels)


def _light(signal: Floats, transfer: int) -> Floats:
    """By ITU-R BT.2100, tables 4 and 5, with white at 1 for PQ. Any other curve is taken for sRGB's."""
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        return ratio ** (1 / 0.1593017578125) * 10_000 / _WHITE_NITS
    if transfer == _HLG:
        return np.where(
            signal > 0.5, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12, signal**2 / 3
        )
    return np.where(signal > 0.04045, ((signal + 0.055) / 1.055) ** 2.4, signal / 12.92)
