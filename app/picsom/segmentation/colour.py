"""Convert sRGB pixels to the colour spaces that segmenters and descriptors work in."""

import numpy as np

from picsom.arrays import Floats, Pixels
from picsom.jit import njit

_RGB_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_D65_WHITE = np.array([[0.95047], [1.0], [1.08883]])
# Interpolating in a table of this many cube roots is right to 0.01 of a Lab unit.
_STEPS = 4096

_levels = np.arange(256) / 255
_LINEAR = np.where(_levels > 0.04045, ((_levels + 0.055) / 1.055) ** 2.4, _levels / 12.92).astype(np.float32)
_TO_STEPS = (_RGB_TO_XYZ / _D65_WHITE * _STEPS).astype(np.float32)
_shares = np.arange(_STEPS + 2) / _STEPS
_ROOTS = np.where(_shares > 0.008856, np.cbrt(_shares), 7.787 * _shares + 16 / 116).astype(np.float32)


def to_lab(rgb: Pixels) -> Floats:
    """CIE L*a*b* under D65, float32, in the shape of ``rgb`` (..., 3). L runs from 0 to 100."""
    lab = np.empty(rgb.shape, np.float32)
    _fill_lab(rgb.reshape(-1, 3).copy(), lab.reshape(-1, 3))
    return lab


def to_hsv(rgb: Pixels) -> Floats:
    """Hue, saturation and value from 0 to 1, float32, in the shape of ``rgb`` (..., 3). Grey has hue 0."""
    hsv = np.empty(rgb.shape, np.float32)
    _fill_hsv(rgb.reshape(-1, 3).copy(), hsv.reshape(-1, 3))
    return hsv


@njit(cache=True, nogil=True)
def _root(axis: int, red: float, green: float, blue: float) -> float:
    place = _TO_STEPS[axis, 0] * red + _TO_STEPS[axis, 1] * green + _TO_STEPS[axis, 2] * blue
    step = int(place)
    return _ROOTS[step] + (place - step) * (_ROOTS[step + 1] - _ROOTS[step])


@njit(cache=True, nogil=True)
def _fill_lab(rgb: Pixels, lab: Floats) -> None:
    for pixel in range(len(rgb)):
        red, green, blue = _LINEAR[rgb[pixel, 0]], _LINEAR[rgb[pixel, 1]], _LINEAR[rgb[pixel, 2]]
        x, y, z = _root(0, red, green, blue), _root(1, red, green, blue), _root(2, red, green, blue)
        lab[pixel, 0] = 116 * y - 16
        lab[pixel, 1] = 500 * (x - y)
        lab[pixel, 2] = 200 * (y - z)


@njit(cache=True, nogil=True)
def _fill_hsv(rgb: Pixels, hsv: Floats) -> None:
    for pixel in range(len(rgb)):
        red, green, blue = float(rgb[pixel, 0]), float(rgb[pixel, 1]), float(rgb[pixel, 2])
        value = max(red, green, blue)
        chroma = value - min(red, green, blue)
        if chroma == 0:
            sixths = 0.0
        elif value == red:
            sixths = (green - blue) / chroma + (6 if green < blue else 0)
        elif value == green:
            sixths = (blue - red) / chroma + 2
        else:
            sixths = (red - green) / chroma + 4
        hsv[pixel, 0] = sixths / 6
        hsv[pixel, 1] = chroma / max(value, 1)
        hsv[pixel, 2] = value / 255
