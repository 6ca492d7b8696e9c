"""Develop camera RAW files with LibRaw, which comes with the `raw` extra."""

from typing import IO

from PIL import ExifTags, Image, TiffImagePlugin

from picsom.files.opening import ImageError, check_pixels

_QUARTER_TURN = 4  # the bit of LibRaw's `flip` that swaps width and height


def starts_like_raw(file: IO[bytes]) -> bool:
    """Most makers build on TIFF. Fujifilm's RAF and Canon's CR3 do not."""
    file.seek(0)
    head = file.read(12)
    return head.startswith((b"II", b"MM", b"FUJIFILM")) or head.endswith(b"ftypcrx ")


def holds_raw(image: Image.Image) -> bool:
    """Many RAW files are TIFFs whose first image is only a preview."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return False
    tags = image.tag_v2
    is_preview = tags.get(ExifTags.Base.NewSubfileType) == 1 and ExifTags.Base.SubIFDs in tags
    return is_preview or ExifTags.Base.DNGVersion in tags


def develop(file: IO[bytes], longest: int, max_pixels: int) -> tuple[Image.Image, tuple[int, int]]:
    """The upright sRGB image, at half size if that is enough, and its full size.

    The embedded preview would be faster, but cameras crop it, and masks would not line up across sizes.
    """
    try:
        import rawpy
    except ImportError:
        raise ImageError("Camera RAW files need an extra: install picsom[raw].") from None
    file.seek(0)
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(file)
            sizes = raw.sizes
            size = (sizes.height, sizes.width) if sizes.flip & _QUARTER_TURN else (sizes.width, sizes.height)
            check_pixels(size, max_pixels)
            pixels = raw.postprocess(
                half_size=max(size) >= 2 * longest, use_camera_wb=True, gamma=(2.4, 12.92)
            )
    except rawpy.LibRawError:
        raise ImageError("The RAW file is damaged, or from a camera that LibRaw does not know.") from None
    return Image.fromarray(pixels), size
