"""Read the formats, and the depths of sample, that Pillow refuses or cuts to their high bytes."""

import logging
import math
import struct
from typing import IO, Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, TiffImagePlugin

from picsom.errors import LimitError
from picsom.files.colour import eight_bit_samples
from picsom.files.opening import check_pixels
from picsom.files.photoshop import ICC_PROFILE, SIGNATURE, document_resources

_BYTES_A_PIXEL = 8
"""With the limit on pixels, this bounds the memory of an image with many or wide samples."""
_MODES = {1: "L", 3: "RGB", 4: "CMYK"}
_TIFF_COLOURS = {0: 1, 1: 1, 2: 3, 5: 4}  # by PhotometricInterpretation, of which 0 has white as zero
_PHOTOSHOP_COLOURS = {1: 1, 3: 3, 4: 4, 8: 1}  # by mode: grey, RGB, CMYK and duotone

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # its remarks name no file


def read_samples(file: IO[bytes], max_pixels: int) -> Image.Image | None:
    """An 8-bit image with its profile and orientation, or None where Pillow does as well."""
    file.seek(0)
    head = file.read(32)
    file.seek(0)
    if head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        return _tiff(file, max_pixels)
    if head.startswith(SIGNATURE):
        return _photoshop(file, max_pixels)
    if head[:2] in (b"P5", b"P6", b"P7", b"PF") and head[2:3].isspace():
        return _netpbm(file, max_pixels)
    return None


def deep_colour(file: IO[bytes], opened: Image.Image) -> Image.Image:
    """Pillow keeps the high bytes of a PNG's or JPEG 2000's colour. If those are dark, the rest is needed."""
    is_png = opened.format == "PNG"
    if not (is_png or opened.format == "JPEG2000") or opened.mode not in ("RGB", "RGBA"):
        return opened
    file.seek(24)
    if (is_png and file.read(1) != b"\x10") or np.max(opened.getextrema()[:3]) > 64:
        return opened
    file.seek(0)
    array = (imagecodecs.png_decode if is_png else imagecodecs.jpeg2k_decode)(file.read())
    return from_samples(array).resize(opened.size) if array.dtype == np.uint16 else opened


def _check(width: int, height: int, pixel_bytes: int, max_pixels: int) -> None:
    check_pixels((width, height), max_pixels)
    if width * height * pixel_bytes > _BYTES_A_PIXEL * max_pixels:
        limit = _BYTES_A_PIXEL * max_pixels // pixel_bytes
        raise LimitError(f"With {pixel_bytes} bytes for each pixel, the limit is {limit:,} pixels.")


def from_samples(
    array: NDArray[Any],
    colours: int | None = None,
    alpha: str | None = "A",
    profile: bytes | None = None,
    inverted: bool = False,
) -> Image.Image:
    """`array` is (height, width[, channels]). `alpha` is "a" if premultiplied, and None if there is none."""
    array = np.atleast_3d(array)
    colours = colours or (1 if array.shape[2] < 3 else 3)
    planes = eight_bit_samples(array[..., :colours])
    mode, planes = _MODES[colours], ~planes if inverted else planes
    if alpha and array.shape[2] > colours and mode != "CMYK":
        mode, planes = mode + alpha, np.dstack([planes, eight_bit_samples(array[..., colours])])
    image = Image.frombytes(mode, array.shape[1::-1], planes.tobytes())
    image = image.convert(mode.upper()) if mode.endswith("a") else image
    image.info["icc_profile"] = profile
    return image


def _tiff(file: IO[bytes], max_pixels: int) -> Image.Image | None:
    import tifffile

    with tifffile.TiffFile(file, name="image.tif") as tiff:
        page = tiff.pages.first
        is_common = page.compression in TiffImagePlugin.COMPRESSION_INFO and page.samplesperpixel <= 4
        is_preview = page.is_dng or (page.is_reduced and page.subifds)
        colours = _TIFF_COLOURS.get(page.photometric)
        if (is_common and page.bitspersample <= 8) or is_preview or not colours or page.dtype is None:
            return None
        depth = page.imagedepth * page.samplesperpixel
        _check(page.imagewidth, page.imagelength, depth * page.dtype.itemsize, max_pixels)
        planes, _, height, width, _ = page.shaped
        array = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        array = np.moveaxis(array[..., 0], 0, -1) if planes > 1 else array.reshape(height, width, -1)
        alpha = {1: "a", 2: "A"}.get(page.extrasamples[0]) if page.extrasamples else None
        image = from_samples(array, colours, alpha, page.iccprofile, inverted=page.photometric == 0)
        image.getexif()[ExifTags.Base.Orientation] = int(page.tags.valueof(ExifTags.Base.Orientation, 1))
    return image


def _photoshop(file: IO[bytes], max_pixels: int) -> Image.Image | None:
    """The merged image of a PSD or PSB. Pillow reads only 8 bits, and takes a saved selection for alpha."""
    version, channels, height, width, depth, mode = struct.unpack(">4xH6xHIIHH", file.read(26))
    if not (colours := _PHOTOSHOP_COLOURS.get(mode)):
        return None
    dtype = np.dtype({8: "u1", 16: ">u2", 32: ">f4"}[depth])
    profile, length_bytes = document_resources(file).get(ICC_PROFILE), 4 * version
    layers_end = int.from_bytes(file.read(length_bytes)) + file.tell()
    # A negative number of layers says that the first further channel is the transparency.
    has_layers = layers_end > file.tell() and int.from_bytes(file.read(length_bytes))
    has_alpha = bool(has_layers) and channels > colours and int.from_bytes(file.read(2), signed=True) < 0
    shape = colours + has_alpha, height, width
    _check(width, height, shape[0] * dtype.itemsize, max_pixels)
    file.seek(layers_end)
    if int.from_bytes(file.read(2)):
        rows = np.frombuffer(file.read(channels * height * 2 * version), f">u{2 * version}")
        packed = file.read(int(rows[: shape[0] * height].sum()))
        data = imagecodecs.packbits_decode(packed, out=math.prod(shape) * dtype.itemsize)
    else:
        data = file.read(math.prod(shape) * dtype.itemsize)
    array = np.moveaxis(np.frombuffer(data, dtype).reshape(shape), 0, -1)
    return from_samples(array, colours, profile=profile, inverted=colours == 4)


def _netpbm(file: IO[bytes], max_pixels: int) -> Image.Image | None:
    """Pillow reads no PAM or colour PFM, and other ranges than 255 a sample at a time."""
    import netpbmfile

    with netpbmfile.NetpbmFile(file) as netpbm:  # type: ignore[arg-type]
        if netpbm.magicnumber in ("P5", "P6") and netpbm.maxval == 255:
            return None
        _check(netpbm.width, netpbm.height * netpbm.frames, netpbm.depth * netpbm.dtype.itemsize, max_pixels)
        array = netpbm.asarray().reshape(-1, netpbm.height, netpbm.width, netpbm.depth)[0]
    if netpbm.magicnumber == "PF":
        return from_samples(array[::-1])
    if netpbm.maxval not in (255, 65535):
        array = (array * np.float32(255 / netpbm.maxval) + 0.5).astype(np.uint8)
    return from_samples(array)
