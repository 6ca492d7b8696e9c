"""Bring any of Pillow's modes and any ICC profile to opaque 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

_BACKGROUND = "white"


def to_eight_bits(image: Image.Image) -> Image.Image:
    """The image in a mode that scales smoothly: L, LA, RGB, RGBA, CMYK or LAB."""
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode in ("I", "F"):
        return _stretched(image)
    if image.mode in ("1", "L", "LA"):
        mode = "LA" if image.has_transparency_data else "L"
    elif image.mode in ("CMYK", "LAB"):
        mode = image.mode
    else:
        mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _stretched(image: Image.Image) -> Image.Image:
    """32-bit samples have no agreed white, so the image's own range is used."""
    samples = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
    samples /= 2  # the range of two large floats could overflow
    samples -= samples.min()
    samples /= samples.max() or 1
    samples *= 255
    return Image.fromarray(samples.astype(np.uint8))


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the profile to an image from `to_eight_bits`, and lay it on white."""
    alpha = None
    if image.mode in ("LA", "RGBA"):
        alpha, image = image.getchannel("A"), image.convert(image.mode[:-1])
    if profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, _BACKGROUND), alpha)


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
