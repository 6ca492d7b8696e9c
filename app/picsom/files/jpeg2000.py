"""What Pillow leaves undone for JPEG 2000: decoding at a smaller size, and the ICC profile."""

import math
from typing import IO

from PIL import Jpeg2KImagePlugin

from picsom.files.boxes import find_box

_START, _CODING_STYLE, _FIRST_TILE = b"\xff\x4f\xff\x51", b"\xff\x52", b"\xff\x90"
_MARKERS_BYTES = 4096
_ICC_METHODS = (b"\2", b"\3")


def load_reduced(
    image: Jpeg2KImagePlugin.Jpeg2KImageFile, file: IO[bytes], size: tuple[int, int]
) -> tuple[float, float, float, float]:
    """Skip the wavelet levels that `size` does not need. Returns the box that the whole image fills."""
    colour = find_box(file, b"jp2h", b"colr")
    if colour.startswith(_ICC_METHODS):
        image.info["icc_profile"] = colour[3:]
    width, height = image.size
    skipped = min(_levels(file), int(math.log2(min(width / size[0], height / size[1]))))
    scale = 2**skipped
    # Pillow rounds the smaller size to the nearest, and then fails because the codec rounds it up.
    image._size = math.ceil(width / scale) * scale, math.ceil(height / scale) * scale
    image.reduce = skipped
    image.load()
    image.reduce = 0  # it hides the method of that name
    return 0, 0, width / scale, height / scale


def _levels(file: IO[bytes]) -> int:
    """The number of wavelet decompositions, from the main header's COD marker (ITU-T T.800, A.6.1)."""
    file.seek(0)
    if not (markers := file.read(_MARKERS_BYTES)).startswith(_START):
        markers = find_box(file, b"jp2c", most=_MARKERS_BYTES)
    at = 2
    while at + 9 < len(markers) and not markers.startswith(_FIRST_TILE, at):
        if markers.startswith(_CODING_STYLE, at):
            return markers[at + 9]
        at += 2 + int.from_bytes(markers[at + 2 : at + 4])
    return 0
