"""Bring any of Pillow's modes and any ICC profile to opaque 8-bit sRGB."""

import io
import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from picsom.arrays import Pixels
from picsom.files.hdr import CodePoints, to_display

_LIGHT, _LIGHT_SHARE, _DARK_GREY = 215, 1 / 3, "#404040"
"""Artwork with this share of its area at least this light is laid on dark grey."""
_NO_DATA = -3e38
"""Maps mark missing samples with the lowest float."""


def eight_bit_samples(samples: NDArray[Any]) -> Pixels:
    if samples.dtype.kind != "u" or samples.itemsize > 2:
        return _stretched(samples)
    if samples.itemsize == 1:
        return samples
    # Cameras and scanners put 10, 12 or 14 bits into 16, and seldom say so.
    top = int(samples.max())
    bits = max(8, (top.bit_length() + 1) // 2 * 2)
    if bits < 16 and top % 257 == 0 and not (samples % 257).any():
        bits = 16  # a dark image, widened from 8 bits
    return (samples >> bits - 8).astype(np.uint8)


def _stretched(samples: NDArray[Any]) -> Pixels:
    """Floats have no agreed white. It is 1 or 255 if that fits, and else all but the outliers are shown."""
    stride = max(1, math.isqrt(samples.size) // 500)
    some = samples[::stride, ::stride].astype(np.float64)
    known = some[np.isfinite(some) & (some > _NO_DATA)]
    low, high = np.quantile(known if known.size else [0.0], [0.002, 0.998], method="nearest")
    for white in (1, 255):
        if low >= -0.05 * white and white / 4 < high <= 1.05 * white:
            low, high = 0, white
    scale = 255 / (high - low or 1)
    with np.errstate(all="ignore"):
        levels = np.multiply(samples, scale, dtype=np.float64 if samples.itemsize > 4 else np.float32)
        levels += 0.5 - low * scale
    return np.nan_to_num(levels, copy=False).clip(0, 255, out=levels).astype(np.uint8)


def to_eight_bits(image: Image.Image) -> Image.Image:
    """The image in a mode that scales smoothly: L, LA, RGB, RGBA, CMYK or LAB."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(eight_bit_samples(np.asarray(image)))
    if image.mode in ("1", "L", "LA"):
        mode = "LA" if image.has_transparency_data else "L"
    elif image.mode in ("CMYK", "LAB"):
        mode = image.mode
    else:
        mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def background_for(image: Image.Image) -> str:
    """White, unless much of an image from `to_eight_bits` would vanish on that."""
    if image.mode not in ("LA", "RGBA"):
        return "white"
    grey, alpha = np.asarray(image.resize((128, 128), Image.Resampling.NEAREST).convert("LA"), int).T
    return _DARK_GREY if alpha[grey >= _LIGHT].sum() > _LIGHT_SHARE * alpha.sum() else "white"


def to_srgb(
    image: Image.Image, profile: bytes | None, points: CodePoints | None, background: str
) -> Image.Image:
    """Convert an image from `to_eight_bits`, and lay it on the background."""
    alpha = None
    if image.mode in ("LA", "RGBA"):
        alpha, image = image.getchannel("A"), image.convert(image.mode[:-1])
    if points and (points.is_hdr or (points.is_wide and not profile)):
        image = to_display(image.convert("RGB"), points)
    elif profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, background), alpha)


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged, meant for another mode, or no different from sRGB."""
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Most cameras embed sRGB under one name or another, and applying it costs as much as decoding."""
    cube = (np.indices((6, 6, 6)).reshape(3, 1, -1).transpose(1, 2, 0) * 51).astype(np.uint8)
    moved = np.asarray(transform.apply(Image.fromarray(cube)), np.int16) - cube
    return bool(np.abs(moved).max() <= 2)
