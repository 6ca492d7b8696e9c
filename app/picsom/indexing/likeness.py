"""Is one image visibly the same as another, once turning, cropping and retouching are allowed for?

The two are compared as small grey sketches. The best window and turn are found by exhaustive search, and
refined to an affine map by Gauss-Newton steps (Lucas and Kanade, with a gain and a bias). The detail of the
aligned sketches must then agree everywhere, and so must that of larger close-ups, where both are at hand.
`benchmarks/likeness.py` fits the thresholds.
"""

from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter, map_coordinates

from picsom.arrays import Bools

Plane = NDArray[np.float64]
Affine = NDArray[np.floating[Any]]
"""(3, 3): takes (x, y, 1), in fractions of one image, to the same point of another."""

SKETCH_SIDE = 80
CLOSE_UP_SIDE = 200
SKETCH_QUALITY = 50
MOST_DIFFERING_SHARE = 0.04
LEAST_CORRELATION = 0.82
MOST_CHANGE = 0.5
"""These two are stricter than their fit, since they decide alone where there is no close-up."""
ALIKE_CORRELATION = 0.5
MOST_OVERHANG = 0.006
"""A crop lies inside its original. A frame that reaches further beyond it is from a camera that has moved."""

_GRID = 12
_WINDOW_SIZES = 0.92 ** np.arange(12)
_WINDOW_STEP = 0.06
_CANDIDATES = 3
_PROMISING = 0.65
_FAINT = 3.0
"""In grey levels. Detail that is fainter counts for little, since compression makes as much."""
_QUARTER_TURN = np.array([[0.0, -1, 1], [1, 0, 0], [0, 0, 1]])
_MIRROR = np.array([[-1.0, 0, 1], [0, 1, 0], [0, 0, 1]])
_EDGE_MIDPOINTS = np.array([[0, 1, 0.5, 0.5], [0.5, 0.5, 0, 1], [1, 1, 1, 1]])


class Match(NamedTuple):
    affine: Affine
    """From the first image to the second."""
    correlation: float
    """Of the detail, over all that they share."""
    change: float
    """The residual in the neighbourhood where it is largest, as a share of the detail there."""
    overhang: float

    @property
    def is_reframed(self) -> bool:
        """Turned or cropped, by more than a hand shakes."""
        return not np.allclose(self.affine, np.eye(3), atol=0.05)

    @property
    def is_alike(self) -> bool:
        """Enough for two renderings of one exposure, which differ in lens correction as well as in tone."""
        return self.correlation >= ALIKE_CORRELATION

    @property
    def is_same(self) -> bool:
        return (
            self.correlation >= LEAST_CORRELATION
            and self.change <= MOST_CHANGE
            and self.overhang <= MOST_OVERHANG
        )


def sketch(image: Image.Image, side: int = SKETCH_SIDE) -> bytes:
    _grey(image, side).save(out := BytesIO(), "WEBP", quality=SKETCH_QUALITY, method=2)
    return out.getvalue()


def match(
    first: bytes, second: bytes, enough: Callable[[Match], bool] = lambda found: found.is_same
) -> Match:
    """The best alignment of two sketches, or the first that is good enough. Either may be a crop."""
    one, other = _plane(first), _plane(second)
    best = Match(np.eye(3), 0, np.inf, 0)
    for outer, inner, guess in _guesses(one, other):
        found = _compare(outer, inner, _refine(outer, inner, guess))
        if outer is one:
            found = found._replace(affine=np.linalg.inv(found.affine))
        if enough(found):
            return found
        best = max(best, found, key=lambda each: each.correlation)
    return best


def differing_share(first: bytes, second: bytes, affine: Affine) -> float:
    """The share of two close-ups, aligned by about ``affine``, in which their detail is not the same.

    Each direction is judged by itself: two pages of print agree across the lines, but not along them.
    """
    outer, inner = _plane(second), _plane(first)
    if abs(np.linalg.det(affine)) > 1:
        outer, inner, affine = inner, outer, np.linalg.inv(affine)
    aligned = _Aligned(outer, inner, _refine(outer, inner, affine))
    differs = np.zeros(aligned.shared.shape, bool)
    for axis in (0, 1):
        a, b = (np.gradient(gaussian_filter(plane, 0.7), axis=axis) for plane in aligned.planes)
        aa, bb, ab = (aligned.local(product, 2.5) for product in (a * a, b * b, a * b))
        differs |= (np.maximum(aa, bb) > _FAINT**2) & (ab < 0.5 * np.sqrt(aa * bb))
    return float(differs.mean())


def _plane(encoded: bytes) -> Plane:
    return np.asarray(_grey(Image.open(BytesIO(encoded)), CLOSE_UP_SIDE), np.float64)


def _grey(image: Image.Image, side: int) -> Image.Image:
    grey = image.convert("L")
    grey.thumbnail((side, side), Image.Resampling.BICUBIC, reducing_gap=None)
    return grey


def _guesses(one: Plane, other: Plane) -> Iterator[tuple[Plane, Plane, Affine]]:
    """The likeliest first: which lies in which, and the map from the inner to the outer."""
    if np.vdot(_windows(one, 1, 1)[0], _windows(other, 1, 1)[0]) > _PROMISING:
        yield one, other, np.eye(3)
    found = [
        (score, outer, inner, affine)
        for outer, inner in ((one, other), (other, one))
        for score, affine in _best_windows(outer, inner)
        if score > _PROMISING
    ]
    for _, outer, inner, affine in sorted(found, key=lambda each: -each[0])[:_CANDIDATES]:
        yield outer, inner, affine


def _best_windows(outer: Plane, inner: Plane) -> Iterator[tuple[float, Affine]]:
    """For each of the eight turns and mirrorings of `inner`, the window of `outer` that is most like it."""
    whole = _windows(inner, 1, 1)[0].reshape(_GRID, _GRID)
    for sideways in (0, 1):
        turns = [(quarters, mirrored) for quarters in (sideways, sideways + 2) for mirrored in (0, 1)]
        templates = np.array([np.rot90(whole[:, :: 1 - 2 * mirrored], q).ravel() for q, mirrored in turns])
        height, width = np.divide(np.rot90(inner, sideways).shape, outer.shape)
        sizes = np.outer(_WINDOW_SIZES, np.array([width, height]) / max(width, height))
        windows, boxes = map(np.concatenate, zip(*(_windows(outer, *size) for size in sizes), strict=True))
        scores = windows @ templates.T
        for (quarters, mirrored), column in zip(turns, scores.T, strict=True):
            left, top, across, down = boxes[column.argmax()]
            turn = np.linalg.matrix_power(_QUARTER_TURN, -quarters) @ (_MIRROR if mirrored else np.eye(3))
            yield float(column.max()), np.array([[across, 0, left], [0, down, top], [0, 0, 1]]) @ turn


def _windows(plane: Plane, width: float, height: float) -> tuple[Plane, Plane]:
    """Each window of this size as a standardised coarse grid, and its left, top, width and height."""
    (tops, down), (lefts, across) = _cell_means(height, plane.shape[0]), _cell_means(width, plane.shape[1])
    cells = (down @ plane @ across.T).reshape(len(tops), _GRID, len(lefts), _GRID)
    grids = cells.swapaxes(1, 2).reshape(-1, _GRID**2)
    grids = grids - grids.mean(1, keepdims=True)
    grids /= np.sqrt(np.einsum("ij,ij->i", grids, grids) + _GRID**2)[:, None]
    return grids, np.stack(np.broadcast_arrays(lefts, tops[:, None], width, height), -1).reshape(-1, 4)


def _cell_means(size: float, pixels: int) -> tuple[Plane, Plane]:
    """Along one axis: where the windows start, and the matrix that averages pixels into their cells."""
    starts = np.linspace(0, 1 - size, 1 + int(np.ceil((1 - size) / (size * _WINDOW_STEP))))
    edges = (starts[:, None] + size * np.linspace(0, 1, _GRID + 1)) * pixels
    covered = np.diff((edges[..., None] - np.arange(pixels)).clip(0, 1), axis=1)
    return starts, covered.reshape(-1, pixels) / (size * pixels / _GRID)


def _sample(plane: Plane, points: Plane) -> Plane:
    """`points` is (2 or 3, rows, columns), in fractions."""
    at = [points[1] * plane.shape[0] - 0.5, points[0] * plane.shape[1] - 0.5]
    return map_coordinates(plane, at, order=1, mode="nearest")


def _common_grid(outer: Plane, inner: Plane, affine: Affine) -> tuple[Plane, Plane]:
    """`inner` at the resolution that `outer` has there, and where its pixels lie: (3, rows, columns)."""
    spans = np.hypot(*(affine[:2, :2] * np.array(outer.shape[::-1])[:, None]))
    width, height = np.minimum(spans, inner.shape[::-1]).round().clip(4).astype(int).tolist()
    resized = Image.fromarray(inner.astype(np.float32)).resize((width, height), Image.Resampling.BICUBIC)
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    return np.asarray(resized, np.float64), np.stack([x, y, np.ones_like(x)])


def _inside(points: Plane, shape: tuple[int, ...]) -> Bools:
    """Clear of the edge by a pixel, which a turned image shares with its blank corners."""
    return (np.abs(points[0] - 0.5) < 0.5 - 1 / shape[1]) & (np.abs(points[1] - 0.5) < 0.5 - 1 / shape[0])


def _refine(outer: Plane, inner: Plane, guess: Affine) -> Affine:
    """Minimise Σ (outer(A·p) − gain · inner(p) − shading(p))² over A, from coarse to fine."""
    affine = guess.copy()
    target, grid = _common_grid(outer, inner, guess)
    for blur, stride, steps in ((2.0, 2, 6), (0.8, 1, 3)):
        smooth, points = gaussian_filter(outer, blur), grid[:, ::stride, ::stride]
        wanted = gaussian_filter(target, blur)[::stride, ::stride] / 255
        slopes = [_slope(smooth, axis) for axis in (1, 0)]
        for _ in range(steps):
            moved = np.tensordot(affine, points, 1)
            shared = _inside(moved, outer.shape)
            at, here, tone = moved[:, shared], points[:, shared], wanted[shared]
            terms = np.vstack([*(-_sample(slope, at) * here for slope in slopes), tone, tone**2, here])
            step = np.linalg.solve(terms @ terms.T + 1e-6 * np.eye(len(terms)), terms @ _sample(smooth, at))
            affine[:2] += step[:6].reshape(2, 3)
            if np.abs(affine - guess).max() > 0.3:
                return guess
    return affine if abs(np.linalg.det(affine)) > 0.05 else guess


def _slope(plane: Plane, axis: int) -> Plane:
    """For each whole width or height."""
    padded = np.pad(plane, 1, "edge")
    return np.gradient(padded, axis=axis)[1:-1, 1:-1] * plane.shape[axis]


class _Aligned:
    """Both planes on the inner one's grid."""

    def __init__(self, outer: Plane, inner: Plane, affine: Affine) -> None:
        target, grid = _common_grid(outer, inner, affine)
        moved = np.tensordot(affine, grid, 1)
        self.planes = _sample(outer, moved), target
        self.shared = _inside(moved, outer.shape).astype(np.float64)

    def local(self, values: Plane, reach: float) -> Plane:
        """A Gaussian mean over what they share, and zero elsewhere."""
        shared = self.shared
        return gaussian_filter(values * shared, reach) / (gaussian_filter(shared, reach) + 1e-9) * shared


def _compare(outer: Plane, inner: Plane, affine: Affine) -> Match:
    aligned = _Aligned(outer, inner, affine)
    local = aligned.local
    a, b = (local(plane, 0.8) - local(plane, 4) for plane in aligned.planes)
    aa, bb, ab = (local(product, 3) for product in (a * a, b * b, a * b))
    gain = np.sqrt((aa.sum() + 1) / (bb.sum() + 1))
    bb, ab = bb * gain**2, ab * gain
    scale = np.sqrt((aa + _FAINT**2) * (bb + _FAINT**2))
    correlation = (ab / scale).sum() / np.sqrt(
        ((aa / (aa + _FAINT**2)).sum() + 1) * ((bb / (bb + _FAINT**2)).sum() + 1)
    )
    unexplained = np.maximum(aa, bb) - ab.clip(0) ** 2 / (np.minimum(aa, bb) + 1e-9)
    change = (unexplained / (np.maximum(aa, bb) + aa.mean() + _FAINT**2)).max()
    overhang = min(_overhang(affine), _overhang(np.linalg.inv(affine)))
    return Match(affine, float(correlation), float(change), overhang)


def _overhang(affine: Affine) -> float:
    """How far the inner frame reaches beyond the outer, less the error to be expected of a crop that deep."""
    cropped = max(0, 1 - np.sqrt(abs(np.linalg.det(affine))))
    return float(np.abs((affine @ _EDGE_MIDPOINTS)[:2] - 0.5).max() - 0.5 - 0.15 * cropped)
