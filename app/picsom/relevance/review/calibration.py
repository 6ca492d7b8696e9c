"""From the learner's scores to the probability that an image has a keyword.

A logistic regression predicts it. What counts as a match differs between keywords and people, so each keyword
then gets an intercept of its own, from how its answers have differed from their predictions.
benchmarks/fitting/review.py fits the coefficients, for libraries with words and for those without.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from picsom.arrays import Floats
from picsom.relevance.review.keyword_scores import KeywordScores

FILE = Path(__file__).with_suffix(".json")
COEFFICIENTS: dict[str, dict[str, float]] = json.loads(FILE.read_text())
OFFSET_VARIANCE = 1.0
NEWTON_STEPS = 8

Features = dict[str, Floats]


def features(scored: KeywordScores, members: int, rejected: int, ratios: Floats, offset: float) -> Features:
    """``ratios`` are what each image's other keywords say, and ``offset`` is from ``offset_from``."""
    scores, ones = scored.scores, np.ones(len(scored.rows))
    # Tags that came without questions have taken the easy images, so a high score means less in the rest.
    unasked = members / (members + 3 * rejected + 2)
    values = {
        "intercept": ones,
        "score": scores,
        "log score": np.log(scores.clip(0) + 0.05),
        "best scores": ones * scored.best,
        "score among unasked tags": scores * unasked,
        "other keywords": ratios.clip(-2, 2),
        "offset": ones * offset,
    }
    return values if scored.cosines is None else values | {"cosine": scored.cosines}


def model_for(values: Features) -> str:
    return "with words" if "cosine" in values else "without words"


def probabilities(values: Features) -> tuple[Floats, Floats]:
    """With the keyword's own offset, and without: the latter are the predictions that it corrects."""
    weights = COEFFICIENTS[model_for(values)]
    log_odds = np.sum([weight * values[name] for name, weight in weights.items()], axis=0)
    return expit(log_odds), expit(log_odds - weights["offset"] * values["offset"])


def offset_from(answered: Sequence[tuple[float, bool]]) -> float:
    """The b that maximises Σ log Bernoulli(answer | σ(logit(prediction) + b)) − b² / 2v."""
    predictions, answers = np.reshape(answered, (-1, 2)).T
    predicted, offset = logit(predictions.clip(1e-6, 1 - 1e-6)), 0.0
    for _ in range(NEWTON_STEPS):
        p = expit(predicted + offset)
        step = (np.sum(answers - p) - offset / OFFSET_VARIANCE) / (p @ (1 - p) + 1 / OFFSET_VARIANCE)
        offset += float(np.clip(step, -1, 1))
    return offset
