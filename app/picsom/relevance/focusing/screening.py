"""Before keywords compete: does each name something that can be seen, and does its name say what?"""

from enum import Enum

import numpy as np
from scipy.special import logit

from picsom.arrays import Bools, Floats
from picsom.relevance.focusing.fitting import unmixing, whitening
from picsom.relevance.focusing.names import Names, has_year, is_filed_as_context
from picsom.relevance.focusing.parts import Parts

SURELY_CONTEXT, CONTEXT_WITH_YEAR = 0.8, 0.3
FOLDS, TURNS = 3, 2
SELECTION_RIDGE = 30.0
"""In images."""
SIGNIFICANT_T, FEATURELESS_T = 2.5, 1.5
LEAST_SHARE_APART = 0.15
"""A keyword that hardly comes apart from the others, as one on every image, cannot be tested."""
LEAST_IMAGES_TO_HIDE = 100
LEAST_WORD, SUREST_WORD = 0.2, 0.94
"""Bounds on the probe's probability that a name is that of a thing or of stuff."""
AGREEMENT_FOR_EACH_IMAGE, MOST_EXPECTED_AGREEMENT = 0.8, 2.5


class Finding(Enum):
    NAMED = "The text network knows its name, and finds that in its images."
    LEARNT = "Its images alone must tell what it names."
    WEAK = "It may name something, but too faintly to take parts from other keywords."
    CONTEXT = "Its name is that of an event, a date, a place, a credit or a note."
    FEATURELESS = "Its images are like any others with their other keywords."

    @property
    def is_visible(self) -> bool:
        return self not in (Finding.CONTEXT, Finding.FEATURELESS)


def screen(names: Names, present: Floats, parts: Parts, text: Floats | None) -> list[Finding]:
    """``present`` (images, keywords) tells who has what, and ``text`` each name's best score there.

    If the first keyword is known by its name, those that are not go untested: they will not compete with it.
    """
    kinds = names.kinds()
    is_dated = np.array([has_year(path) for path in names.paths])
    is_context = np.array([is_filed_as_context(path) for path in names.paths])
    is_named = is_doubtful = np.zeros(len(is_dated), bool)
    if kinds is None or text is None:
        is_context |= is_dated
    else:
        reads_as_context = kinds.context > np.where(is_dated, CONTEXT_WITH_YEAR, SURELY_CONTEXT)
        # "Trip 3" and "sample 3" read alike, so there the images decide.
        is_numbered = np.array([any(map(str.isdigit, path[-1])) for path in names.paths]) & ~is_dated
        is_doubtful = reads_as_context & is_numbered & ~is_context
        is_context |= reads_as_context & ~is_numbered
        is_named = _agrees(present, text, kinds.thing + kinds.stuff) & ~reads_as_context & ~is_context
    t = np.zeros(len(is_named))
    if not is_named[0] and (tested := ~is_named & ~is_context).any():
        t[tested] = _predictability(present, parts, tested)
    cases = {
        Finding.CONTEXT: is_context | (is_doubtful & (t < 2 * SIGNIFICANT_T)),
        Finding.NAMED: is_named,
        Finding.FEATURELESS: (t < FEATURELESS_T) & (present.sum(0) >= LEAST_IMAGES_TO_HIDE),
        Finding.WEAK: t < SIGNIFICANT_T,
    }
    return [
        next((finding for finding, holds in cases.items() if holds[keyword]), Finding.LEARNT)
        for keyword in range(len(t))
    ]


def _predictability(present: Floats, parts: Parts, tested: Bools) -> Floats:
    """The t statistic of each tested keyword, in a regression of its held-out score on all keywords.

    An outing goes with the animals that were seen on it, but says no more once their keywords are known.
    """
    # Whoever tags an image at all tends to give it several keywords, and to choose what to tag.
    design, columns = np.c_[present, present.sum(1) > 1], np.flatnonzero(tested)
    whiten = whitening(parts[:: 2 if len(present) > 64 else 1])
    scores, folds = np.zeros((len(present), len(columns))), np.arange(len(present)) % FOLDS
    for fold in range(FOLDS if len(present) >= FOLDS else 0):
        learnt, held_out = parts.vectors[folds != fold], parts.vectors[folds == fold]
        regress = unmixing(design[folds != fold], SELECTION_RIDGE)[columns]
        directions = regress @ parts.means[folds != fold] @ whiten
        for _ in range(TURNS):
            # Multiple-instance learning: an image stands for the parts that score best.
            logits = 2 * _standardised(learnt, directions)
            chosen = np.exp(logits - logits.max(1, keepdims=True))
            chosen *= regress.T[:, None] / chosen.sum(1, keepdims=True)
            directions = np.tensordot(chosen, learnt, ((0, 1), (0, 1))) @ whiten
        scores[folds == fold] = _standardised(held_out, directions).max(1)
    regress, centred = unmixing(design, ridge=0.5), design - design.mean(0)
    residuals = scores - scores.mean(0) - centred @ (regress @ scores)
    freedom = max(len(design) - design.shape[1], 1) / len(design)
    # White's estimate of the variance, as some keywords' images vary far more than others'.
    variances = (regress[columns].T ** 2 * residuals**2).sum(0) / freedom
    t = (regress[columns].T * scores).sum(0) / np.sqrt(variances + 1e-12)
    apart = 1 / np.linalg.inv(centred.T @ centred + 0.01 * np.eye(design.shape[1])).diagonal()[columns]
    return np.where(apart < LEAST_SHARE_APART * present.sum(0)[columns], SIGNIFICANT_T, t)


def _standardised(vectors: Floats, directions: Floats) -> Floats:
    scores = np.tensordot(vectors, directions.T, 1)
    return scores / scores.std((0, 1)).clip(1e-9)


def _agrees(present: Floats, text: Floats, prior: Floats) -> Bools:
    """Whether each name scores higher in its own images: a likelihood ratio of t ~ N(μ, 1) to N(0, 1)."""
    centred = present - present.mean(0)
    root_count = np.linalg.norm(centred, axis=0)
    t = (centred * text).sum(0) / (root_count * text.std(0)).clip(1e-9)
    expected = np.minimum(AGREEMENT_FOR_EACH_IMAGE * root_count, MOST_EXPECTED_AGREEMENT)
    # Any direction tells a distinct class from the rest one way or the other, so the name must be a word too.
    return (prior > LEAST_WORD) & (
        logit(prior.clip(LEAST_WORD, SUREST_WORD)) + expected * (t - expected / 2) > 0
    )
