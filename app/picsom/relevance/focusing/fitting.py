"""Learn what each keyword looks like, from whole-image keywords alone.

Expectation and maximisation take turns: keywords compete for the parts of their images, and
each keyword's direction becomes the ridge regression of what it won against the library at large.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from picsom.arrays import Floats, Ints
from picsom.relevance.focusing.competition import Cues, Models, compete
from picsom.relevance.focusing.parts import Parts
from picsom.relevance.focusing.weights import ClaimWeights

TURNS_WITH_NAME, TURNS_WITHOUT = 3, 8
KEYWORD_RIDGE = 0.3
FOREGROUND_RIDGE = 0.05
"""Both as shares of a feature's mean variance."""
UNMIXING_RIDGE = 5.0
INTERIOR_PRIOR = 0.3
VERDICT_WEIGHT = 4.0
"""All three in images. The prior is the guess that a keyword names what is off the border."""
FIRST_GUESS_SHARPNESS = 4.0
HALF_DOUBT = 3.0


@dataclass(frozen=True)
class TaggedParts:
    """Images with keywords. A slot holds a keyword's number, or the number of keywords when it is empty."""

    parts: Parts
    slots: Ints
    """(images, slots)"""
    text: Floats | None
    """(images, slots, parts), as ``Cues.text``."""
    verdicts: Floats
    """(images, parts): from 1 to −1 where the user said yes or no to the keyword in slot 0."""


@dataclass(frozen=True)
class Learnt:
    models: Models
    """One for each keyword, and an empty one."""
    foreground: Floats
    """(features,): scores whether any keyword names a part."""
    held_out: Floats
    """(images,): the best score of the keyword in slot 0, as the other images taught it."""


def fit_models(examples: TaggedParts, others: Parts, things: Floats, weights: ClaimWeights) -> Learnt:
    """``others`` are images with none of the keywords. ``things`` is as in ``Models``, for each keyword."""
    parts, slots, verdicts, keywords = examples.parts, examples.slots, examples.verdicts, len(things)
    (moments, weight), (other_moments, other_weight) = _moments(parts), _moments(others)
    whiten = _ridge_inverse((moments + other_moments) / (weight + other_weight), KEYWORD_RIDGE)
    regress = _ridge_inverse(moments / weight, FOREGROUND_RIDGE) / weight
    filled = (slots < keywords).astype(np.float32)
    holders = sparse.csr_array(
        (filled.ravel(), (slots.ravel(), np.arange(slots.size))), (keywords + 1, slots.size)
    )
    counts, things = holders.sum(1), np.append(things, np.float32(0))

    interior = (parts.contact == 0).astype(np.float32)
    prior = INTERIOR_PRIOR * _total(parts, interior) / max((parts.weights * interior).sum(), 1e-9) @ whiten
    foreground = regress @ _total(parts, interior)
    is_named = examples.text is not None and things[0] > 0
    if examples.text is None or not is_named:
        present = np.concatenate(
            [indicators(slots, keywords + 1), np.zeros((len(others.areas), keywords + 1))]
        )
        effects = unmixing(present) @ np.concatenate([parts.means, others.means])
        directions, own_votes = effects * counts[:, None] @ whiten, np.zeros((*slots.shape, 1), np.float32)
    else:
        shares = np.exp(FIRST_GUESS_SHARPNESS * examples.text)
        own_votes = _votes(shares.astype(np.float32), parts, verdicts, whiten)
        directions = holders @ own_votes.reshape(slots.size, -1)
    directions = directions + prior
    by_name, border_fractions = (things > 0) * (1 - things) ** 2, np.zeros_like(things)
    text = 0.0 if examples.text is None else examples.text
    turns, present = (
        TURNS_WITH_NAME if is_named else TURNS_WITHOUT,
        indicators(slots, keywords + 1),
    )
    for turn in range(turns + 1):
        # An image is scored by the others' votes alone, so that it cannot confirm its own mistakes.
        others_votes = directions[slots] - own_votes
        held_out, doubts = parts.scores(others_votes).max(2), np.ones_like(things)
        if examples.text is not None:
            doubts = _doubts(held_out.ravel(), holders, _best_scores(directions, parts, others), present)
        # A doubtful thing that holds the border has taken its surroundings.
        stuff = np.maximum(by_name, border_fractions * (1 - things * doubts))
        models = Models(directions, counts, stuff, doubts, things)
        if turn < turns:
            cues = Cues.of(parts, others_votes, foreground, text)
            shares = compete(parts, cues, models[slots], weights)[:, :-1]
            own_votes = _votes(shares, parts, verdicts, whiten)
            directions = holders @ own_votes.reshape(slots.size, -1) + prior
            foreground = regress @ _total(parts, shares.sum(1).clip(max=1))
            border_fractions = holders @ (shares @ parts.contact[..., None]).ravel() / counts.clip(1)
    return Learnt(models, foreground, held_out[:, 0])


def _best_scores(directions: Floats, *groups: Parts) -> Floats:
    """(images, keywords)"""
    return np.concatenate([np.tensordot(group.vectors, directions.T, 1).max(1) for group in groups])


def _doubts(held_out: Floats, holders: sparse.csr_array, best: Floats, present: Floats) -> Floats:
    """1 / (1 + (d' / 3)²), where d' separates each keyword's best scores in its own images and in others."""
    counts, lacks = holders.sum(1), np.ones_like(best)
    lacks[: len(present)] -= present
    own, own_squares = (holders @ values / counts.clip(1) for values in (held_out, held_out**2))
    other, other_squares = ((values * lacks).sum(0) / lacks.sum(0).clip(1) for values in (best, best**2))
    deviation = np.sqrt((own_squares - own**2 + other_squares - other**2).clip(1e-9) / 2)
    separation = (own - other).clip(0) / deviation * (1 - 1 / counts.clip(1)) * (lacks.sum(0) > 1)
    return (1 / (1 + (separation / HALF_DOUBT) ** 2)).astype(np.float32)


def indicators(slots: Ints, columns: int) -> Floats:
    """(images, columns): 1 where an image has a keyword. The last column, of empty slots, is 0."""
    present = np.zeros((len(slots), columns), np.float32)
    present[np.arange(len(slots))[:, None], slots] = slots < columns - 1
    return present


def unmixing(present: Floats, ridge: float = UNMIXING_RIDGE) -> Floats:
    """(keywords, images): times the images' vectors, what each keyword adds beyond its companions."""
    centred = present - present.mean(0)
    together = centred.T @ centred + ridge * np.eye(present.shape[1])
    return (np.linalg.inv(together) @ centred.T).astype(np.float32)


def whitening(parts: Parts) -> Floats:
    moments, weight = _moments(parts)
    return _ridge_inverse(moments / weight, KEYWORD_RIDGE)


def _ridge_inverse(moments: Floats, ridge: float) -> Floats:
    """The last feature, the intercept, is not shrunk."""
    features = len(moments) - 1
    return np.linalg.inv(moments + np.diag([ridge / features] * features + [0])).astype(np.float32)


def _votes(shares: Floats, parts: Parts, verdicts: Floats, whiten: Floats) -> Floats:
    """(images, slots, features): an image has one vote for each keyword, spread over what that one won."""
    shares[:, 0] = np.where(verdicts == 0, shares[:, 0], verdicts > 0)
    votes = shares * parts.weights[:, None]
    votes /= votes.sum(2, keepdims=True) + 1e-3
    for side in (verdicts.clip(min=0) * parts.weights, verdicts.clip(max=0) * parts.weights):
        votes[:, 0] += VERDICT_WEIGHT * side / np.abs(side).sum(1, keepdims=True).clip(1e-9)
    return np.tensordot(votes @ parts.vectors, whiten, 1)


def _total(parts: Parts, values: Floats) -> Floats:
    return np.tensordot(parts.weights * values, parts.vectors, 2)


def _moments(parts: Parts) -> tuple[Floats, float]:
    scaled = (parts.vectors * np.sqrt(parts.weights)[..., None]).reshape(-1, parts.vectors.shape[2])
    return scaled.T @ scaled, float(parts.weights.sum())
