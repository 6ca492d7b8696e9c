"""From the learner's scores to the probability that an image has a keyword: a logistic regression.

benchmarks/fitting/review.py fits the coefficients, for libraries with words and for those without.
"""

import json
from pathlib import Path

import numpy as np
from scipy.special import expit

from picsom.arrays import Bools, Floats
from picsom.relevance.review.keyword_scores import KeywordScores

FILE = Path(__file__).with_suffix(".json")
COEFFICIENTS: dict[str, dict[str, float]] = json.loads(FILE.read_text())

Features = dict[str, Floats]


def features(
    scored: KeywordScores, members: int, rejected: int, is_tagged: Bools, ratios: Floats
) -> Features:
    return {"o": np.ones(len(scored.rows)), "s": 4 * scored.scores}


def probabilities(values: Features) -> Floats:
    coefficients = COEFFICIENTS["with words" if "R" in values else "without words"]
    return expit(sum(coefficient * values[name] for name, coefficient in coefficients.items()))
