"""The header of a JPEG XL (ISO 18181-1), of which imagecodecs passes on nothing."""

import io
from typing import IO, NamedTuple

from picsom.files.boxes import boxes
from picsom.files.hdr import CodePoints

_BARE, _BOXED = b"\xff\x0a", b"\0\0\0\x0cJXL "
SIGNATURES = _BARE, _BOXED
_HEADER_BYTES = 256
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_RGB = _ALPHA = 0
_D65, _CUSTOM, _P3, _DISPLAY_P3 = 1, 2, 11, 12


class Header(NamedTuple):
    size: tuple[int, int]
    points: CodePoints | None
    """None for the default sRGB, an ICC profile, and the rarer kinds of header."""
    was_jpeg: bool
    """It was made from a JPEG, whose bytes can be had back."""


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._left = int.from_bytes(data, "little")

    def take(self, count: int = 1) -> int:
        self._left, value = divmod(self._left, 2**count)
        return value

    def number(self, *forms: tuple[int, int]) -> int:
        """Two bits choose one of four forms, each an offset and how many bits to add to it."""
        offset, count = forms[self.take(2)]
        return offset + self.take(count)

    def choice(self) -> int:
        return self.number((0, 0), (1, 0), (2, 4), (18, 6))


def read_header(file: IO[bytes]) -> Header:
    file.seek(0)
    inside = [] if file.read(2) == _BARE else list(boxes(file, 0, file.seek(0, io.SEEK_END)))
    starts = (start + 4 * (kind == b"jxlp") for kind, start, _ in inside if kind in (b"jxlc", b"jxlp"))
    file.seek(next(starts, 0) + len(_BARE))
    bits = _Bits(file.read(_HEADER_BYTES))
    return Header(_size(bits), _code_points(bits), any(kind == b"jbrd" for kind, _, _ in inside))


def _size(bits: _Bits) -> tuple[int, int]:
    def side() -> int:
        return 8 * (1 + bits.take(5)) if is_small else bits.number((1, 9), (1, 13), (1, 18), (1, 30))

    is_small = bits.take()
    height, ratio = side(), bits.take(3)
    across, down = _RATIOS[ratio - 1]
    return height * across // down if ratio else side(), height


def _code_points(bits: _Bits) -> CodePoints | None:
    """ImageMetadata, up to its ColourEncoding. Each structure's first bit says that all is default."""
    if bits.take():
        return None
    if bits.take() and bits.take(6) >> 3:  # an orientation, and flags for a nominal size, preview, animation
        return None
    _skip_depth(bits)
    bits.take()
    for _ in range(bits.number((0, 0), (1, 0), (2, 4), (1, 12))):
        if not bits.take() and not _skip_alpha(bits):
            return None
    bits.take()  # whether it is coded as XYB
    if bits.take() or bits.take() or bits.choice() != _RGB or bits.choice() != _D65:
        return None
    if (primaries := bits.choice()) == _CUSTOM or bits.take():  # the bit announces a plain gamma
        return None
    return CodePoints(_DISPLAY_P3 if primaries == _P3 else primaries, bits.choice())


def _skip_depth(bits: _Bits) -> None:
    is_float = bits.take()
    bits.number((0, 0), (0, 0), (0, 0), (1, 6))
    bits.take(4 * is_float)


def _skip_alpha(bits: _Bits) -> bool:
    """False for another kind of channel."""
    if bits.choice() != _ALPHA:
        return False
    _skip_depth(bits)
    bits.number((0, 0), (3, 0), (4, 0), (1, 3))  # its scale
    bits.take(8 * bits.number((0, 0), (0, 4), (16, 5), (48, 10)) + 1)  # its name, and if it is premultiplied
    return True
