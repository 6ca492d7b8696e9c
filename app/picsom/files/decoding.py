"""The one decoder: indexing, uploads and viewing all see the same upright sRGB image."""

import io
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import imagecodecs
from PIL import ExifTags, Image, ImageFile, Jpeg2KImagePlugin, JpegImagePlugin

from picsom.errors import InputError, LimitError
from picsom.files import jpeg2000, jpeg_xl
from picsom.files.colour import background_for, to_eight_bits, to_srgb
from picsom.files.formats import is_raw_name
from picsom.files.hdr import CodePoints, code_points
from picsom.files.opening import ImageError, UnknownFormatError, check_pixels, open_image
from picsom.files.raw import develop, holds_raw, starts_like_raw
from picsom.files.samples import deep_colour, from_samples, read_samples
from picsom.limits import MAX_DECODED_PIXELS, MAX_PIXELS, MAX_UPLOAD_BYTES, MAX_UPLOAD_PIXELS, MEGABYTE

Box = tuple[float, float, float, float]

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_ON_ITS_SIDE = (5, 6, 7, 8)
_END_OF_JPEG = b"\xff\xd9"


class DecodedImage(NamedTuple):
    image: Image.Image
    """Upright, opaque sRGB in mode RGB, without metadata."""
    width: int
    height: int
    """Of the upright image at its full size."""


def decode(source: Path | bytes, longest: int) -> DecodedImage:
    """Decode a file or an upload, scaled down to at most `longest` pixels on its long side.

    Raises `ImageError` or `LimitError`, whose message does not repeat the path.
    """
    try:
        if isinstance(source, bytes):
            check_upload(source)
            decoded = _decode(io.BytesIO(source), longest, MAX_UPLOAD_PIXELS, named_raw=False)
        else:
            with source.open("rb") as file:
                decoded = _decode(file, longest, MAX_DECODED_PIXELS, is_raw_name(source.name))
    except InputError:
        raise
    except MemoryError:
        raise LimitError("There is not enough memory to decode the picture.") from None
    except Exception as error:  # on damaged input, decoders raise errors of every kind
        if isinstance(error, OSError) and error.filename:
            raise ImageError(f"The file cannot be read: {error.strerror}.") from error
        raise ImageError(f"The picture is damaged: {error}.") from error
    decoded.image.info = {}
    return decoded


def as_jpeg(image: Image.Image, quality: int) -> bytes:
    image.save(out := io.BytesIO(), "JPEG", quality=quality, comment=b"")
    return out.getvalue()


def decode_to_jpeg(source: Path | bytes, longest: int, quality: int) -> bytes:
    return as_jpeg(decode(source, longest).image, quality)


def check_upload(content: bytes) -> None:
    if len(content) > MAX_UPLOAD_BYTES:
        raise LimitError(f"The upload is over the limit of {MAX_UPLOAD_BYTES // MEGABYTE} MB.")


def _decode(file: IO[bytes], longest: int, max_pixels: int, named_raw: bool) -> DecodedImage:
    if file.read(8).startswith(jpeg_xl.SIGNATURES):
        return _render_jpeg_xl(file, longest, max_pixels)
    if not named_raw and (whole := read_samples(file, max_pixels)):
        return _finish(whole, whole, whole.size, longest)
    try:
        image = open_image(file)
    except UnknownFormatError:
        if named_raw:
            return _render_raw(file, longest, max_pixels)
        if starts_like_raw(file):
            with suppress(ImageError):
                return _render_raw(file, longest, max_pixels)
        raise
    is_raw = holds_raw(image) or (named_raw and image.format == "TIFF")
    return _render_raw(file, longest, max_pixels) if is_raw else _render(image, file, longest, max_pixels)


def _render_raw(file: IO[bytes], longest: int, max_pixels: int) -> DecodedImage:
    developed, size = develop(file, longest, max_pixels)
    return DecodedImage(developed.resize(fitted(size, longest), reducing_gap=2), *size)


def _render_jpeg_xl(file: IO[bytes], longest: int, max_pixels: int) -> DecodedImage:
    header = jpeg_xl.read_header(file)
    check_pixels(header.size, max_pixels)
    file.seek(0)
    if header.was_jpeg:  # it then has the JPEG's very pixels, by which the library knows it
        jpeg = io.BytesIO(imagecodecs.jpegxl_decode_jpeg(file.read(), numthreads=1))
        return _render(open_image(jpeg), jpeg, longest, max_pixels)
    image = from_samples(imagecodecs.jpegxl_decode(file.read(), index=0, numthreads=1))
    return _finish(image, image, image.size, longest, points=header.points)


def _render(opened: ImageFile.ImageFile, file: IO[bytes], longest: int, max_pixels: int) -> DecodedImage:
    full, size = opened.size, fitted(opened.size, longest)
    # A progressive JPEG keeps all its coefficients in memory, however small the result.
    check_pixels(full, max_pixels if opened.info.get("progressive") else MAX_PIXELS)
    drafted = opened.draft(None, size)
    box: Box | None = drafted[1] if drafted else None
    check_pixels(opened.size, max_pixels)
    if isinstance(opened, JpegImagePlugin.JpegImageFile):
        _allow_cut_off(opened)
    if isinstance(opened, Jpeg2KImagePlugin.Jpeg2KImageFile):
        box = jpeg2000.load_reduced(opened, file, size)
    opened.load()
    if opened.format == "TGA" and opened.mode == "RGBA" and not opened.getbbox():
        opened.putalpha(255)  # many writers leave the fourth byte unused
    points = code_points(file) if opened.format in ("PNG", "AVIF", "HEIF") else None
    return _finish(deep_colour(file, opened), opened, full, longest, box, points)


def _finish(
    loaded: Image.Image,
    opened: Image.Image,
    full: tuple[int, int],
    longest: int,
    box: Box | None = None,
    points: CodePoints | None = None,
) -> DecodedImage:
    """Scale first, so that colour and orientation, which `opened` tells, are corrected on few pixels."""
    (width, height), size = full, fitted(full, longest)
    image = to_eight_bits(loaded)
    background = background_for(image)
    if image.size != size:
        image = image.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=2)
    elif image is opened:
        image = image.copy()  # lets go of the file and the decoder's buffers
    profile = opened.info.get("icc_profile")
    image = to_srgb(image, profile if isinstance(profile, bytes) else None, points, background)

    orientation = _orientation(opened)
    if orientation in _TO_UPRIGHT:
        image = image.transpose(_TO_UPRIGHT[orientation])
    return (
        DecodedImage(image, height, width)
        if orientation in _ON_ITS_SIDE
        else DecodedImage(image, width, height)
    )


def fitted(size: tuple[int, int], longest: int) -> tuple[int, int]:
    scale = min(1, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _allow_cut_off(jpeg: JpegImagePlugin.JpegImageFile) -> None:
    """Supply the end marker if it is missing. Pillow's switch for this is global, and hides other damage."""
    assert jpeg.fp is not None
    read, ending = jpeg.fp.read, iter([_END_OF_JPEG])
    jpeg.load_read = lambda read_bytes: read(read_bytes) or next(ending, b"")  # type: ignore[method-assign]


def _orientation(loaded: Image.Image) -> int | None:
    """What is left to do: the TIFF and HEIC decoders turn the image themselves, and clear the tag."""
    try:
        return loaded.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # damaged EXIF data does not spoil the pixels
        return None
