"""Fit the learner's kernel weights, amplitudes and noise, and show what each part is worth.

    python benchmarks/fitting/hyperparameters.py SET=LIBRARY... [--write]

Searches from pictures, boxes and words are simulated once, and each round's Gram matrices and prior terms
are kept. Random settings around the present ones are then scored on those rounds, and the best are averaged
(one step of the cross-entropy method). A score is the share of a class that the next page would find.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import numpy as np
from simulation import LabelledSet, StartKind, parse_arguments, print_table, recorded

from picsom.arrays import Bools, Floats
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.rounds.refined.hyperparameters import FILE, FITTED, Hyperparameters
from picsom.relevance.rounds.refined.kernels import gram
from picsom.relevance.rounds.refined.learner import (
    Learner,
    adapted_weights,
    noisy_inverse,
    prior_weights,
    specificity,
)
from picsom.relevance.rounds.refined.prior_mean import TERMS

SEARCHES: dict[StartKind, int] = {"picture": 60, "box": 20, "words": 20}
ROUNDS, POOL = 4, 200
SETTINGS, ELITE, LOG_DEVIATION = 80, 10, 0.6


@dataclass(frozen=True)
class Round:
    """All that a round's scores depend on, besides the hyperparameters."""

    kernel_names: list[str]
    specificity: float
    labels: Bools
    terms_on_marks: Floats
    grams: Floats
    terms_on_pool: Floats
    pool_grams: Floats
    gains: Floats
    """What showing each image of the pool would add to the share found."""
    page: int

    def scores(self, constants: Hyperparameters) -> Floats:
        amplitudes = np.array([constants.amplitudes[term] for term in TERMS], np.float32)
        residuals = self.labels - self.terms_on_marks @ amplitudes
        weights = prior_weights(self.kernel_names, self.specificity, constants)
        weights = adapted_weights(self.grams, self.labels, residuals, weights, constants.noise)
        dual_coef = noisy_inverse(self.grams, weights, constants.noise) @ residuals
        return self.terms_on_pool @ amplitudes + weights @ (self.pool_grams @ dual_coef)

    def gain(self, constants: Hyperparameters) -> float:
        """Of a page with a soft end, which makes it less noisy."""
        shown = np.clip(1.5 - np.arange(len(self.gains)) / self.page, 0, 1)
        return float(self.gains[np.argsort(-self.scores(constants))] @ shown)


def rounds_of(labelled: LabelledSet) -> Iterator[Round]:
    index, page = labelled.index, labelled.page
    for kind, count in SEARCHES.items():
        for search in labelled.searches(kind, count, seed=100):
            most = min(5 * page, search.left)
            for _ in range(ROUNDS):
                learner = Learner.fit(index, search.feedback, "both")
                rows = CandidateGenerator.of(learner).candidates(search.unseen, POOL)
                pool, pairs = FeatureBatch.of_rows(index, learner.keys, rows), learner.marked
                one = Round(
                    [kernel.name for kernel in learner.kernels],
                    specificity(search.feedback, learner.training_set),
                    learner.training_set.labels,
                    learner.prior_mean.on_marks,
                    np.array([gram(marked, marked) for marked in pairs]),
                    learner.prior_mean.terms(pool),
                    np.array(
                        [gram(k.features(pool), m) for k, m in zip(learner.kernels, pairs, strict=True)]
                    ),
                    search.members[rows] / most,
                    page,
                )
                yield one
                search = search.marked(rows[np.argsort(-one.scores(FITTED))[:page]])


def scaled(log_factors: Floats) -> Hyperparameters:
    """The present constants, each times its factor. No set has unwanted phrases, so theirs stays."""
    factors = iter(np.exp(log_factors).tolist())
    weights = {name: weight * next(factors) for name, weight in FITTED.kernel_weights.items()}
    return Hyperparameters(
        {name: round(weight / sum(weights.values()), 3) for name, weight in weights.items()},
        {
            name: one if name == "unwanted" else round(one * next(factors), 3)
            for name, one in FITTED.amplitudes.items()
        },
        round(FITTED.noise * next(factors), 2),
        round(FITTED.attention_gain * next(factors), 1),
    )


def ablations() -> Iterator[tuple[str, Hyperparameters]]:
    yield "equal kernel weights", replace(FITTED, kernel_weights=dict.fromkeys(FITTED.kernel_weights, 1.0))
    for name in FITTED.kernel_weights:
        yield f"no {name} kernel", replace(FITTED, kernel_weights=FITTED.kernel_weights | {name: 1e-6})
    for name in ("guesses", "parts"):
        yield f"no {name} in the prior mean", replace(FITTED, amplitudes=FITTED.amplitudes | {name: 0})
    yield "no gain for words and boxes", replace(FITTED, attention_gain=1)


def main() -> None:
    options = parse_arguments(__doc__)
    sets = recorded(rounds_of, options)

    def found(constants: Hyperparameters, name: str) -> float:
        return ROUNDS * float(np.mean([one.gain(constants) for one in sets[name]]))

    count = len(FITTED.kernel_weights) + len(FITTED.amplitudes) + 1
    draws = np.random.default_rng(0).normal(0, LOG_DEVIATION, (SETTINGS // 2, count))
    draws = np.vstack([draws, -draws])
    scores = {name: np.log([found(scaled(draw), name) for draw in draws]) for name in sets}

    def fitted(*, without: str = "") -> Hyperparameters:
        total = np.sum([one for name, one in scores.items() if name != without], axis=0)
        return scaled(draws[np.argsort(-total)[:ELITE]].mean(0))

    table = {"present constants": [found(FITTED, name) for name in sets]}
    table["fitted to the other sets"] = [found(fitted(without=name), name) for name in sets]
    table["fitted to all"] = [found(fitted(), name) for name in sets]
    table |= {label: [found(constants, name) for name in sets] for label, constants in ablations()}
    print_table(list(sets), table)
    print(text := json.dumps(asdict(fitted()), indent=2))
    if options.write:
        FILE.write_text(text + "\n")


if __name__ == "__main__":
    main()
