"""Fit what turns scores into probabilities, and into a range for the matches that are left.

    python benchmarks/fitting/calibration.py SET=LIBRARY... [--write]

Long searches for rare and for common things are simulated, a quarter of them without the text spaces.
Probabilities are fitted by logistic regression, and the range by quantile regression. Each set's figures
come from a fit to the other sets. "Spread" is the median of (high + 5) / (low + 5).
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import linprog
from simulation import PAGE, LabelledSet, parse_arguments, print_table, recorded

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.rounds.refined.calibration import (
    COUNT_OFFSET,
    DRY_RECALL,
    FILE,
    QUANTILES,
    Calibration,
    Coefficients,
    logistic_regression,
)
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.refined.ranking import CANDIDATES

SEARCHES, FROM_WORDS = 64, 6
PAGES = (1, 1, 1, 1, 2, 2, 3, 3, 3, 4, 4)
"""Late rounds differ little from each other, so several pages are marked at a time."""


@dataclass(frozen=True)
class Round:
    search: int
    pages: int
    common: bool
    calibration: Calibration
    scores: Floats
    weights: Floats
    matches: Bools
    left: int

    @property
    def best(self) -> Ints:
        """The page, and a thin sample of the rest."""
        order = np.argsort(-self.scores)
        return np.r_[order[:PAGE], order[PAGE::PAGE]]


def long_searches(labelled: LabelledSet) -> Iterator[Round]:
    whole = labelled.index
    quick = replace(whole, spaces={key: one for key, one in whole.spaces.items() if one.role != "text"})
    keywords = labelled.keywords(10, 0.6)
    searches = labelled.searches("picture", SEARCHES, 100, keywords)
    searches += labelled.searches("words", FROM_WORDS, 101, keywords)
    for number, search in enumerate(searches):
        index = quick if number % 4 == 3 and search.feedback.words is None else whole
        for pages in PAGES:
            if not search.unseen.any():
                break
            learner = Learner.fit(index, search.feedback, "both")
            generator = CandidateGenerator.of(learner)
            candidates, scores = generator.scored_candidates(
                search.unseen, CANDIDATES, search.feedback.relevant
            )
            sampled, weights = generator.sample_of_rest(search.unseen, candidates)
            rows, weights = np.r_[candidates, sampled], np.r_[np.ones(len(candidates)), weights]
            scores, calibration = (
                np.r_[scores, learner.scores(sampled)],
                Calibration.of(learner, search.feedback),
            )
            common = search.members.mean() > 0.1
            yield Round(
                number, pages, common, calibration, scores, weights, search.members[rows], search.left
            )
            for page in np.array_split(rows[np.argsort(-scores)][: pages * PAGE], pages):
                search = search.marked(page)


def quantile_regression(inputs: Floats, targets: Floats, weights: Floats, quantile: float) -> Floats:
    """Through the dual linear programme."""
    bounds = np.outer(weights, [quantile - 1, quantile])
    return -linprog(-targets, A_eq=inputs.T, b_eq=np.zeros(inputs.shape[1]), bounds=bounds).eqlin.marginals


def fit(sets: list[list[Round]]) -> Coefficients:
    rounds = [one for of_set in sets for one in of_set]

    def named(predictors: dict, values: Floats) -> dict[str, float]:
        return dict(zip(predictors, values.round(3).tolist(), strict=True))

    predictors = [one.calibration.probability_predictors(one.scores[one.best]) for one in rounds]
    inputs = np.vstack([np.transpose([*each.values()]) for each in predictors])
    matches, flat = np.concatenate([one.matches[one.best] for one in rounds]), np.full(inputs.shape[1], 100.0)
    probability = named(predictors[0], logistic_regression(inputs, matches, 0 * flat, flat))

    counts = [one.calibration.count_predictors(one.scores, one.weights) for one in rounds]
    inputs, targets = (
        np.array([[*each.values()] for each in counts]),
        np.log([one.left + COUNT_OFFSET for one in rounds]),
    )
    # Once all is found, a user stops: a long row of such rounds must not decide the fit.
    weights = np.array([one.pages if one.left else 0.5 for one in rounds])
    return Coefficients(
        probability, [named(counts[0], quantile_regression(inputs, targets, weights, q)) for q in QUANTILES]
    )


def judged(rounds: list[Round], coefficients: Coefficients) -> dict[str, float]:
    """Over the rounds after the first, until the search is dry."""
    groups: dict[str, list[tuple[bool, float]]] = {"rare": [], "common": []}
    dry: dict[int, bool] = {}
    stated, true = [], []
    for one in rounds:
        if one.search in dry or not len(one.calibration.outcomes):
            continue
        calibration = replace(one.calibration, coefficients=coefficients)
        said = calibration.remaining(one.scores, one.weights)
        claim = said.low <= one.left <= said.high, (said.high + 5) / (said.low + 5)
        groups["common" if one.common else "rare"] += [claim] * one.pages
        stated += calibration.probabilities(one.scores[one.best[:PAGE]]).tolist()
        true += one.matches[one.best[:PAGE]].tolist()
        if said.dry:
            dry[one.search] = calibration.found >= DRY_RECALL * (calibration.found + one.left)
    gaps = np.bincount((np.array(stated) * 10).astype(int), np.subtract(stated, true))
    figures = {"calibration error": abs(gaps).sum() / len(stated)}
    for name, claims in groups.items():
        holds, spreads = np.transpose(claims or [(np.nan, np.nan)])
        figures |= {f"{name}: in range": holds.mean(), f"{name}: spread": np.median(spreads)}
    figures["searches that ran dry"] = len(dry) / len({one.search for one in rounds})
    return figures | {f"of those, found {DRY_RECALL:.0%}": np.mean([*dry.values()] or np.nan)}


def main() -> None:
    options = parse_arguments(__doc__)
    sets = recorded(long_searches, options)
    columns = [judged(sets[name], fit([sets[other] for other in sets if other != name])) for name in sets]
    print_table(list(sets), {label: [column[label] for column in columns] for label in columns[0]})
    print(text := json.dumps(asdict(fit(list(sets.values()))), indent=2, ensure_ascii=False))
    if options.write:
        FILE.write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
