"""Learn what each keyword looks like, from whole-picture keywords alone.

Expectation and maximisation take turns: keywords compete for the parts of their pictures, and
each keyword's direction becomes the ridge regression of what it won against the library at large.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from picsom.arrays import Floats, Ints
from picsom.relevance.focusing.competition import compete
from picsom.relevance.focusing.parts import Parts

TURNS = 12
RIDGE = 0.1
INTERIOR_PRIOR = 0.3
"""In pictures: the guess that a keyword names what is off the border, until its own pictures say more."""
BORDER_ANCHOR = 0.2
VERDICT_WEIGHT = 4.0


@dataclass(frozen=True)
class Models:
    """One row for each keyword. The last, all zero, stands for an empty slot."""

    directions: Floats
    """(keywords + 1, features)"""
    scenery: Floats
    """(keywords + 1,): the share of its pictures' borders that each keyword holds."""
    named: Floats
    """(features,): scores whether any keyword names a part."""

    def shares(self, parts: Parts, slots: Ints) -> Floats:
        return compete(parts, self.directions[slots], self.named, self.scenery[slots].sum(1).clip(max=1))


def fit_models(
    parts: Parts, slots: Ints, keywords: int, contact: Floats, verdicts: Floats, library: Parts
) -> Models:
    """Fit to pictures whose ``slots`` (pictures, slots) hold keywords, or ``keywords`` when empty.

    ``contact`` (pictures, parts) is each part's share of the border. ``verdicts``, of the same shape,
    is 1 or −1 where the user said yes or no to the keyword in slot 0. ``library`` are other pictures.
    """
    own_moments, own_weight = _moments(parts)
    other_moments, other_weight = _moments(library)
    whiten = _ridge_inverse((own_moments + other_moments) / (own_weight + other_weight))
    whiten_own = _ridge_inverse(own_moments / own_weight)
    filled = (slots < keywords)[..., None]
    holders = sparse.csr_array(
        (filled.ravel().astype(np.float32), (slots.ravel(), np.arange(slots.size))),
        (keywords + 1, slots.size),
    )
    interior = (contact == 0).astype(np.float32)
    prior = INTERIOR_PRIOR * _total(parts, interior) / max((parts.weights * interior).sum(), 1e-9) @ whiten
    whitened = parts.vectors @ whiten

    shares = np.broadcast_to(filled, (*slots.shape, contact.shape[1])).astype(np.float32)
    named_parts, scenery = interior, np.zeros(keywords + 1, np.float32)
    for _ in range(TURNS):
        votes = _votes(shares, parts.weights, verdicts) @ whitened
        directions = holders @ votes.reshape(slots.size, -1)
        directions[:-1] += prior
        named = whiten_own @ _total(parts, named_parts) / own_weight
        # A picture is scored by the others' votes alone, so that it cannot confirm its own mistakes.
        shares = compete(parts, directions[slots] - votes, named, scenery[slots].sum(1).clip(max=1))[:, :-1]
        shares[:, 0] = np.where(verdicts == 0, shares[:, 0], verdicts > 0)
        scenery = holders @ (shares @ contact[..., None]).ravel() / holders.sum(1).clip(1)
        anchor = BORDER_ANCHOR * (1 - scenery[slots].sum(1, keepdims=True)).clip(0)
        named_parts = (1 - anchor) * shares.sum(1).clip(max=1) + anchor * interior
    return Models(directions, scenery, named)


def _votes(shares: Floats, weights: Floats, verdicts: Floats) -> Floats:
    """Each picture has one vote for each of its keywords, spread over the parts that the keyword won."""
    votes = shares * weights[:, None]
    votes /= votes.sum(2, keepdims=True) + 1e-3
    for side in (verdicts.clip(min=0) * weights, verdicts.clip(max=0) * weights):
        votes[:, 0] += VERDICT_WEIGHT * side / np.abs(side).sum(1, keepdims=True).clip(1e-9)
    return votes


def _total(parts: Parts, values: Floats) -> Floats:
    return np.tensordot(parts.weights * values, parts.vectors, 2)


def _moments(parts: Parts) -> tuple[Floats, float]:
    scaled = (parts.vectors * np.sqrt(parts.weights)[..., None]).reshape(-1, parts.vectors.shape[2])
    return scaled.T @ scaled, float(parts.weights.sum())


def _ridge_inverse(moments: Floats) -> Floats:
    features = len(moments) - 1
    return np.linalg.inv(moments + np.diag([RIDGE / features] * features + [0])).astype(np.float32)
