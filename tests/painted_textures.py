"""Pictures with detail at every scale, as photographs have: an edit of one can be told from another."""

from functools import cache

import numpy as np
import tifffile
from PIL import ExifTags, Image
from scipy.ndimage import gaussian_filter


@cache
def _pixels(seed):
    noise = np.random.default_rng(seed).normal(size=(3, 120, 160, 3))
    layers = (
        gaussian_filter(layer, (blur, blur, 1)) for layer, blur in zip(noise, (1.5, 4, 12), strict=True)
    )
    return (128 + 26 * sum(layer / layer.std() for layer in layers)).clip(0, 255).astype(np.uint8)


def texture(seed):
    return Image.fromarray(_pixels(seed))


def taken_at(time):
    """For `save(exif=…)`."""
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
    return exif


def save_dng(path, image):
    """As a sensor would have seen it: linear, and larger, behind a Bayer filter."""
    grey = np.asarray(image.convert("L").resize((2 * image.width, 2 * image.height)))
    bayer = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50706, "B", 4, (1, 4, 0, 0))]
    tifffile.imwrite(
        path, ((grey / 255) ** 2.2 * 60000).astype(np.uint16), photometric="cfa", extratags=bayer
    )
