"""Let the keyword shape its segment: cut the image far finer than its leaves, to compete anew.

The networks read the whole image, then its quarters, and then close-ups of where the keyword seems to be.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image

from picsom.arrays import Floats, Pixels
from picsom.relevance.focusing.competition import (
    Cues,
    Models,
    chances,
    compete,
    decided,
    expected_overlap,
    relative_text,
)
from picsom.relevance.focusing.objects import Mask, painted, parted, without_holes
from picsom.relevance.focusing.parts import Parts
from picsom.relevance.focusing.superpixels import Superpixels, Window
from picsom.relevance.focusing.synonyms import MOST_STUFF_OF_A_THING
from picsom.relevance.focusing.weights import COARSE, FINE, ClaimWeights
from picsom.relevance.reduction import Reduction, unit
from picsom.segmentation.colour import to_lab

PATCHES, CLOSE_UP_PATCHES = 1200, 400
SUPERPIXELS, CLOSE_UP_SUPERPIXELS = 1200, 250
TILE = 0.56
LEAST_SIDE_FOR_TILES = 400
"""A smaller image has no more to show than the text network sees of it whole."""
TILE_WEIGHT, CLOSE_UP_WEIGHT = 3.0, 3.0
"""Each against all the wider views together."""
CLOSE_UP_SIDES = (0.2, 0.28, 0.4, 0.56)
"""As shares of the long side. Close-ups lie on a lattice, so that their tokens can be used again."""
LEAST_CLOSE_UP_PIXELS = 80
CLOSE_UP_MARGIN = 1.4
MOST_CLOSE_UPS = 3
CANDIDATE = 0.6
"""Parts with this share of the best chance make up the candidates for a close-up."""
SAME_WORD = 0.93
"""A word for stuff whose cosine with a keyword's name is above this is that keyword."""


class Viewer(Protocol):
    """Shows one image to the networks. Windows are in pixels of ``rgb``, but read from the original."""

    @property
    def rgb(self) -> Pixels: ...

    def tokens(self, window: Window, patches: int) -> Floats:
        """(rows, columns, dimensions), from the segmenting network."""

    def text_tokens(self, window: Window) -> Floats:
        """(rows, columns, dimensions): a unit vector for each patch, to be compared with texts'."""


@dataclass(frozen=True)
class Brief:
    """A keyword to shape in one image. It comes first, and its rivals there follow."""

    models: Models
    foreground: Floats
    phrases: Floats | None
    """(keywords, dimensions): vectors to compare with ``Viewer.text_tokens``."""
    is_named: bool
    """The phrases are the keywords' own names, so that their scores compare with one another."""
    floor: float
    """With no appearance score above this, the image does not show the keyword."""
    verdicts: Floats
    """(leaves,)"""

    @property
    def weights(self) -> ClaimWeights:
        return FINE if self.is_named else COARSE

    @property
    def is_thing(self) -> bool:
        """Unlike grass or sky, it comes in objects."""
        return bool(self.models.stuff[0] < MOST_STUFF_OF_A_THING)


class Look(NamedTuple):
    superpixels: Superpixels
    parts: Parts
    cues: Cues

    def chances(self, brief: Brief) -> Floats:
        models = brief.models[np.arange(len(brief.models.counts))[None]]
        return chances(compete(self.parts, self.cues, models, brief.weights), brief.weights)[0]


class Shaper:
    """Shapes any keywords in one image. ``stuff`` holds the text vectors of ``names.STUFF``."""

    def __init__(self, viewer: Viewer, reduction: Reduction, stuff: Floats | None) -> None:
        self._viewer, self._reduction, self._stuff = viewer, reduction, stuff
        self._whole = Window(0, 0, *viewer.rgb.shape[1::-1])

    def look(self, brief: Brief) -> Look:
        """The cues, after close-ups of the likeliest places."""
        first = self._look(brief, self._superpixels, self._parts, [])
        if not (windows := close_ups(first.superpixels, first.chances(brief))):
            return first
        superpixels = self._superpixels.finer_in(windows, CLOSE_UP_SUPERPIXELS)
        return self._look(brief, superpixels, self._parts_of(superpixels, windows), windows)

    @cached_property
    def _superpixels(self) -> Superpixels:
        return Superpixels.cut(to_lab(self._viewer.rgb), SUPERPIXELS)

    @cached_property
    def _parts(self) -> Parts:
        return self._parts_of(self._superpixels, [])

    def _parts_of(self, superpixels: Superpixels, windows: list[Window]) -> Parts:
        def view(window: Window, patches: int) -> Floats:
            tokens = self._viewer.tokens(window, patches)
            reduced = np.tensordot(tokens - self._reduction.mean, self._reduction.basis, 1)
            means, inside = superpixels.pool(reduced, window)
            return unit(means) * inside

        closer = sum(view(window, CLOSE_UP_PATCHES) for window in windows)
        return superpixels.parts(unit(view(self._whole, PATCHES) + CLOSE_UP_WEIGHT * closer))

    def _look(self, brief: Brief, superpixels: Superpixels, parts: Parts, windows: list[Window]) -> Look:
        cues = Cues.of(parts, brief.models.directions[None], brief.foreground, 0.0)
        if brief.phrases is None or self._stuff is None:
            return Look(superpixels, parts, cues)
        stuff = self._stuff[(self._stuff @ brief.phrases.T).max(1) < SAME_WORD]
        scores = parts.smooth(
            self._text_scores(superpixels, np.vstack([brief.phrases, stuff]), windows).T[None]
        )
        own, others = np.split(scores, [len(brief.phrases)], axis=1)
        cues = replace(cues, text=relative_text(parts, own))
        if brief.is_named:
            cues = replace(
                cues,
                outscored_by_rival=own.max(1, keepdims=True) - own,
                outscored_by_stuff=(others.max(1, keepdims=True) - own).clip(0),
            )
        return Look(superpixels, parts, cues)

    def _text_scores(self, superpixels: Superpixels, phrases: Floats, windows: list[Window]) -> Floats:
        """(superpixels, phrases), in hundredths of a cosine. Closer views count for more."""

        def view(window: Window) -> tuple[Floats, Floats]:
            return superpixels.pool(
                np.tensordot(self._viewer.text_tokens(window), 100 * phrases.T, 1), window
            )

        scores = view(self._whole)[0]
        for weight, closer in ((TILE_WEIGHT, _tiles(self._whole)), (CLOSE_UP_WEIGHT, windows)):
            if views := [view(window) for window in closer]:
                cover = np.sum([inside for _, inside in views], axis=0)
                mean = sum(means * inside for means, inside in views) / cover.clip(1e-6)
                scores = (scores + weight * cover.clip(max=1) * mean) / (1 + weight * cover.clip(max=1))
        return scores


def shaped_mask(look: Look, brief: Brief, leaves: Pixels) -> Mask:
    """``leaves`` is the image's label map, which verdicts are on."""
    superpixels, vectors = look.superpixels, look.parts.vectors[0]
    size = superpixels.labels.shape[::-1]
    verdicts = brief.verdicts[np.asarray(Image.fromarray(leaves).resize(size, Image.Resampling.NEAREST))]
    said = np.bincount(superpixels.labels.ravel(), verdicts.ravel()) / (superpixels.areas * verdicts.size)
    # What the user refused is no sign of the keyword.
    strength = (vectors @ brief.models.directions[0]).max(where=said >= 0, initial=0)
    chance = superpixels.diffused(look.chances(brief))
    chance = decided(chance[None], np.array([strength >= brief.floor]), np.zeros(1))[0]
    if brief.is_thing:
        chance = without_holes(superpixels, chance, look.parts.contact[0])
    groups = parted(superpixels, vectors[:, :-1], chance * (said > -0.5), brief.is_thing)
    confidence = float(expected_overlap(chance[None], superpixels.areas[None])[0])
    return painted(superpixels, chance, groups, verdicts, confidence)


def close_ups(superpixels: Superpixels, chance: Floats) -> list[Window]:
    """A window around each of the likeliest groups of superpixels that is small enough to gain by one."""
    height, width = superpixels.labels.shape
    longest = max(height, width)
    sides = [round(share * longest) for share in CLOSE_UP_SIDES if share * longest >= LEAST_CLOSE_UP_PIXELS]
    candidates = superpixels.groups(chance >= CANDIDATE * chance.max())
    candidates.sort(key=lambda members: -chance[members].max())
    windows: list[Window] = []
    for members in candidates[: 2 * MOST_CLOSE_UPS]:
        start, end = superpixels.boxes[members, :2].min(0), superpixels.boxes[members, 2:].max(0)
        side = next((side for side in sides if side >= CLOSE_UP_MARGIN * max(end - start)), None)
        if side is None or any(
            (window[:2] <= start).all() and (end <= window[2:]).all() for window in windows
        ):
            continue
        size, step = np.minimum(side, (width, height)), side // 4
        corner = (np.rint((start + end - size) / 2 / step).astype(int) * step).clip(0, (width, height) - size)
        windows.append(Window(*corner.tolist(), *(corner + size).tolist()))
    return windows[:MOST_CLOSE_UPS]


def _tiles(whole: Window) -> list[Window]:
    if whole.side < LEAST_SIDE_FOR_TILES:
        return []
    width, height = (int(np.ceil(TILE * side)) for side in whole[2:])
    return [
        Window(left, top, left + width, top + height)
        for top in (0, whole.bottom - height)
        for left in (0, whole.right - width)
    ]
