"""An image's keywords and its background compete for each of its parts."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.focusing.parts import Parts
from picsom.relevance.focusing.weights import ClaimWeights

TEXT_NOISE = 1.0
"""In hundredths of a cosine, as all text scores are."""
USUAL_AREA, LEAST_AREA = 0.05, 0.002
FALLBACK = 0.8
"""Where a keyword wins no part, it takes those within this share of its best chance."""


@dataclass(frozen=True)
class Models:
    """What is known of some keywords. Each array's first axes are (keywords,) or (images, slots)."""

    directions: Floats
    """(…, features): a part's appearance score is its product with this."""
    counts: Floats
    """The images that it was learnt from: 0 in an empty slot."""
    stuff: Floats
    """From 0 to 1: by its name, or by the share of its images' borders that it holds."""
    doubts: Floats
    """From 0 to 1: how poorly its appearance tells its images from others. Its name counts for that much."""
    things: Floats
    """From 0 to 1: how surely its name is that of a thing, unlike "sky". 0 without a telling name."""

    def __getitem__(self, slots: Ints) -> Self:
        return replace(self, **{field.name: getattr(self, field.name)[slots] for field in fields(self)})


@dataclass(frozen=True)
class Cues:
    """The terms of each keyword's claim on each part: (images, slots, parts), or 1 for slots."""

    appearance: Floats
    """From 0 to 1: its score, relative to that of the image's best part."""
    foreground: Floats
    """From 0 to 1: how much the part is like what keywords name at all."""
    border: Floats
    areas: Floats
    text: Floats | float = 0.0
    """0 at the image's best part, and about −1 at its average one."""
    outscored_by_rival: Floats | float = 0.0
    outscored_by_stuff: Floats | float = 0.0

    @classmethod
    def of(cls, parts: Parts, directions: Floats, foreground: Floats, text: Floats | float) -> "Cues":
        appearance = _relative(parts.smooth(parts.scores(directions)))
        named = _relative((parts.vectors @ foreground)[:, None])
        return cls(appearance, named, parts.border, parts.areas[:, None], text)


def relative_text(parts: Parts, scores: Floats) -> Floats:
    """``Cues.text`` from smoothed text scores (images, slots, parts)."""
    weights = parts.weights[:, None]
    best = scores.max(2, keepdims=True, where=weights > 0, initial=-np.inf)
    mean = (scores * weights).sum(2, keepdims=True) / weights.sum(2, keepdims=True)
    return ((scores - best) / (best - mean + TEXT_NOISE)).clip(max=0)


def claims(cues: Cues, models: Models, weights: ClaimWeights) -> Floats:
    """Each keyword's share of each part, and last the background's: (images, slots + 1, parts).

    A keyword's claim is log-linear in the cues, and 1 at its best part: it is somewhere in the image,
    however faintly. The smaller its area, the more its name counts: leaves miss small things.
    """
    doubt = models.doubts[..., None]
    by_text = (weights.text + weights.text_in_doubt * doubt) * cues.text
    logits = weights.appearance * np.log(cues.appearance + weights.appearance_floor) + by_text
    logits -= weights.border * doubt * models.things[..., None] * cues.border
    logits -= weights.outscored_by_rival * cues.outscored_by_rival
    logits -= weights.outscored_by_stuff * doubt * cues.outscored_by_stuff
    logits = _below_best(logits)

    # Where an image's keywords name the grass and the sky, little is left to be background.
    stuff = models.stuff.sum(1).clip(max=1)[:, None, None]
    background = weights.background * np.exp(-weights.foreground * cues.foreground - weights.stuff * stuff)
    if weights.small_text or weights.small_background:
        smallness = USUAL_AREA / (np.exp(logits) * cues.areas).sum(2, keepdims=True).clip(LEAST_AREA)
        logits = _below_best(logits + (smallness**weights.small_text - 1) * by_text)
        background = background * smallness[:, :1] ** weights.small_background
    own = np.exp(logits) * (models.counts > 0)[..., None]
    return _shares(np.concatenate([own, background], axis=1, dtype=np.float32))


def compete(parts: Parts, cues: Cues, models: Models, weights: ClaimWeights) -> Floats:
    """The claims after one step of mean-field inference: one counts for more where like parts make it too."""
    shares = claims(cues, models, weights)
    return parts.smooth(_shares(shares * np.sqrt(parts.smooth(shares))))


def chances(shares: Floats, weights: ClaimWeights) -> Floats:
    """(images, parts): slot 0's chance against the background and its strongest rival. It wins above ½."""
    rivals = weights.rival * shares[:, 1:-1].max(1, initial=0)
    return shares[:, 0] / (shares[:, 0] + np.maximum(rivals, shares[:, -1])).clip(1e-12)


def decided(chance: Floats, is_present: Bools, verdicts: Floats) -> Floats:
    """Final chances (images, parts): the best wins wherever the keyword is present, and verdicts hold.

    The best is found before the verdicts, so that a no does not hand the keyword to the runner-up.
    """
    threshold = np.minimum(0.5, FALLBACK * chance.max(1, keepdims=True)).clip(1e-9)
    odds_factor = (1 - threshold) / threshold
    lifted = chance * odds_factor / (1 + chance * (odds_factor - 1))
    return np.where(verdicts == 0, lifted * np.where(is_present, 1, 0.25)[:, None], verdicts > 0)


def expected_overlap(chance: Floats, areas: Floats) -> Floats:
    """(images,): the overlap of the winning parts with the truth, if the chances were exact."""
    inside, won = chance * areas, chance > 0.5
    return (inside * won).sum(1) / np.where(won, areas, inside).sum(1).clip(1e-12)


def _below_best(logits: Floats) -> Floats:
    return (logits - logits.max(2, keepdims=True)).clip(-20)


def _relative(scores: Floats) -> Floats:
    scores = scores.clip(0)
    return scores / scores.max(-1, keepdims=True).clip(1e-12)


def _shares(values: Floats) -> Floats:
    return values / values.sum(1, keepdims=True).clip(1e-12)
