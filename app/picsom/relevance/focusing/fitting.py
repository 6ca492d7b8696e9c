"""Learn what each keyword looks like, from whole-image keywords alone.

Expectation and maximisation take turns: keywords compete for the parts of their images, and
each keyword's direction becomes the ridge regression of what it won against the library at large.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from picsom.arrays import Floats, Ints
from picsom.relevance.focusing.competition import compete
from picsom.relevance.focusing.parts import Parts

TURNS = 12
KEYWORD_RIDGE = 0.4
NAMED_RIDGE = 0.05
"""Both as shares of a feature's mean variance."""
UNMIXING_RIDGE = 5.0
INTERIOR_PRIOR = 0.3
VERDICT_WEIGHT = 4.0
"""All three in images. The prior is the guess that a keyword names what is off the border."""


@dataclass(frozen=True)
class Models:
    """One row for each keyword. The last, all zero, stands for an empty slot."""

    directions: Floats
    """(keywords + 1, features)"""
    border_fractions: Floats
    """(keywords + 1,): the share of its images' borders that each keyword holds."""
    named: Floats
    """(features,): scores whether any keyword names a part."""

    def shares(self, parts: Parts, slots: Ints) -> Floats:
        return compete(parts, self.directions[slots], self.named, self.border_fractions[slots])


def fit_models(
    parts: Parts, slots: Ints, keywords: int, contact: Floats, verdicts: Floats, untagged: Parts
) -> Models:
    """Fit to images whose ``slots`` (images, slots) hold keywords, or ``keywords`` when empty.

    ``contact`` (images, parts) is each part's share of the border. ``verdicts``, of the same shape,
    is 1 or −1 where the user said yes or no to the keyword in slot 0.
    """
    moments, weight = _moments(parts)
    other_moments, other_weight = _moments(untagged)
    whiten = _ridge_inverse((moments + other_moments) / (weight + other_weight), KEYWORD_RIDGE)
    regress = _ridge_inverse(moments / weight, NAMED_RIDGE) / weight
    filled = (slots < keywords).astype(np.float32)
    holders = sparse.csr_array(
        (filled.ravel(), (slots.ravel(), np.arange(slots.size))), (keywords + 1, slots.size)
    )
    counts = holders.sum(1).clip(1)

    interior = (contact == 0).astype(np.float32)
    prior = np.zeros((keywords + 1, len(whiten)), np.float32)
    prior[:-1] = INTERIOR_PRIOR * _total(parts, interior) / max((parts.weights * interior).sum(), 1e-9)
    unmixed = _unmixed(slots, keywords, np.concatenate([_means(parts), _means(untagged)]))
    directions = (unmixed * counts[:, None] + prior) @ whiten
    models = Models(directions, np.zeros(keywords + 1, np.float32), regress @ _total(parts, interior))

    own_votes = np.zeros_like(directions[slots])
    for _ in range(TURNS):
        # An image is scored by the others' votes alone, so that it cannot confirm its own mistakes.
        others_votes = models.directions[slots] - own_votes
        shares = compete(parts, others_votes, models.named, models.border_fractions[slots])[:, :-1]
        shares[:, 0] = np.where(verdicts == 0, shares[:, 0], verdicts > 0)
        own_votes = np.tensordot(_votes(shares, parts.weights, verdicts) @ parts.vectors, whiten, 1)
        models = Models(
            directions=holders @ own_votes.reshape(slots.size, -1) + prior @ whiten,
            border_fractions=holders @ (shares @ contact[..., None]).ravel() / counts,
            named=regress @ _total(parts, shares.sum(1).clip(max=1)),
        )
    return models


def _unmixed(slots: Ints, keywords: int, means: Floats) -> Floats:
    """What each keyword adds to an image's mean vector, beyond the keywords that come with it.

    This is the first guess. ``means`` has a row for each row of ``slots``, then the untagged images'.
    """
    present = np.zeros((len(means), keywords + 1), np.float32)
    present[np.arange(len(slots))[:, None], slots] = slots < keywords
    present -= present.mean(0)
    together = present.T @ present + UNMIXING_RIDGE * np.eye(keywords + 1, dtype=np.float32)
    return np.linalg.solve(together, present.T @ means)


def _votes(shares: Floats, weights: Floats, verdicts: Floats) -> Floats:
    """Each image has one vote for each of its keywords, spread over the parts that the keyword won."""
    votes = shares * weights[:, None]
    votes /= votes.sum(2, keepdims=True) + 1e-3
    for side in (verdicts.clip(min=0) * weights, verdicts.clip(max=0) * weights):
        votes[:, 0] += VERDICT_WEIGHT * side / np.abs(side).sum(1, keepdims=True).clip(1e-9)
    return votes


def _means(parts: Parts) -> Floats:
    return (parts.weights[:, None] @ parts.vectors)[:, 0] / parts.weights.sum(1, keepdims=True)


def _total(parts: Parts, values: Floats) -> Floats:
    return np.tensordot(parts.weights * values, parts.vectors, 2)


def _moments(parts: Parts) -> tuple[Floats, float]:
    scaled = (parts.vectors * np.sqrt(parts.weights)[..., None]).reshape(-1, parts.vectors.shape[2])
    return scaled.T @ scaled, float(parts.weights.sum())


def _ridge_inverse(moments: Floats, ridge: float) -> Floats:
    features = len(moments) - 1
    return np.linalg.inv(moments + np.diag([ridge / features] * features + [0])).astype(np.float32)
