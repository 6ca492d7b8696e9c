"""Recognise an image's format by its content, and read its header."""

import warnings
from functools import cache
from typing import IO

from PIL import Image, ImageFile, UnidentifiedImageError

from picsom.errors import InputError, LimitError
from picsom.limits import MAX_PIXELS

# Pillow knows many more, and some of those start other programs.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "JPEG2000", "PSD", "PPM", "TGA")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")

# Pillow's own ceiling is below real panoramas, and its remarks on odd EXIF data name no file.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")


class ImageError(InputError):
    """A file that cannot be shown as an image."""


class UnknownFormatError(ImageError):
    """None of the formats that Pillow reads for us. It may still be camera RAW."""


def open_image(file: IO[bytes]) -> ImageFile.ImageFile:
    """An image whose pixels are not decoded yet. A damaged header may raise anything."""
    file.seek(0)
    head = file.read(12)
    if not head:
        raise ImageError("The file is empty.")
    is_heif = head[4:8] == b"ftyp" and head[8:] in _HEIF_BRANDS
    try:
        return Image.open(file, formats=(*_FORMATS, "HEIF") if is_heif and _register_heif() else _FORMATS)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise LimitError(f"The picture has more than the limit of {MAX_PIXELS:,} pixels.") from None
    except UnidentifiedImageError:
        if is_heif and not _register_heif():
            raise ImageError("HEIC pictures need an extra: install picsom[heic].") from None
        raise UnknownFormatError("The file is not a picture in a known format, or is damaged.") from None


@cache
def _register_heif() -> bool:
    try:
        import pillow_heif
    except ImportError:
        return False
    pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
    return True


def check_pixels(size: tuple[int, int], limit: int) -> None:
    if size[0] * size[1] > limit:
        raise LimitError(f"The picture has {size[0]} × {size[1]} pixels, more than the limit of {limit:,}.")
