"""Fit the review queue's calibration, and write relevance/review/calibration.json.

    python benchmarks/fitting/review.py SET_FOLDER=LIBRARY... [--cache FOLDER] [--without SET]

Each library has a set's images and no keywords. Those with words fit one model, and the others the other.
A simulated user catalogues each set from three starts: names alone, some of them of absent things; a few
examples; and a half-tagged archive with events among its keywords. The questions follow the present
coefficients, so run it twice after a large change. Each printed figure is with its set left out of the fit.
"""

import argparse
import json
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from picsom import Library, Scope
from picsom.arrays import Bools, Floats
from picsom.evaluation.truth import Truth
from picsom.library import Sandbox
from picsom.relevance.review import calibration
from picsom.relevance.vocabulary import GENERAL

TERMS, SCREEN = 32, 40
RIDGE = 0.003
"""On standardised features, against a loss of about 3 for each match."""


@dataclass(frozen=True)
class Sample:
    """The undecided images of some keywords, at some moments of one review."""

    model: str
    names: list[str]
    features: Floats
    matches: Bools
    weights: Floats
    """Each keyword counts alike, and the matches' weights sum to one."""


class Simulation:
    def __init__(self, sandbox: Sandbox, folder: Path) -> None:
        self._sandbox, self._random = sandbox, np.random.default_rng(0)
        truth = Truth(folder, sandbox.images.listing().items)
        self._images, self._members = (
            list(truth.images),
            {word: set(ids) for word, ids in truth.members.items()},
        )
        numbers = range(1, len(self._images) + 1)  # the library has lost no image
        self._ids = {
            number: image.id for number, image in zip(numbers, sandbox.images.by_number(numbers), strict=True)
        }
        fewest, most = min(20, len(self._images) // 25), 0.6 * len(self._images)
        usable = [word for word, ids in self._members.items() if fewest <= len(ids) <= most]
        self._terms = self._random.permutation(usable)[:TERMS].tolist()
        self._usual_size = np.median([len(self._members[term]) for term in self._terms])
        self._recorded: list[tuple[calibration.Features, Bools, Floats]] = []

    def from_names(self) -> Sample:
        # Nearly all nouns are absent from a set of a few thousand images.
        nouns = [word for word in np.load(GENERAL)["words"].tolist() if word not in self._members]
        self._add_terms(
            {word: set() for word in self._random.choice(nouns, len(self._terms) // 5, False).tolist()}
        )
        for term in self._terms:
            self._sandbox.keywords.create(term)
        return self._reviewed(20)

    def from_examples(self) -> Sample:
        for term in self._terms:
            examples = self._random.permutation(sorted(self._members[term]))[
                : self._random.choice([1, 2, 4, 8])
            ]
            self._sandbox.keywords.add(term, examples.tolist())
        return self._reviewed(10)

    def from_tags(self) -> Sample:
        """Half of the images were tagged, overlooking a sixth. Some keywords are complete."""
        looked_at = set(self._share(self._images, 0.5))
        self._add_terms({event: set(self._share(looked_at, 0.2)) for event in ("holiday 2024", "batch 7")})
        for word, ids in self._members.items():
            tagged = ids if self._random.random() < 0.2 else self._share(ids & looked_at, 5 / 6)
            if len(ids) >= 5 or word in self._terms:
                self._sandbox.keywords.add(word, sorted(tagged))
        self._record(self._terms)
        for term in self._terms[::2]:
            self._answer(10, Scope(term))
        return self._sample()

    def _add_terms(self, members: dict[str, set[str]]) -> None:
        self._members |= members
        self._terms += members

    def _share(self, images: list[str] | set[str], share: float) -> list[str]:
        return [image for image in sorted(images) if self._random.random() < share]

    def _reviewed(self, answers_a_term: int) -> Sample:
        self._record(self._terms)
        for _ in range(min(answers_a_term, len(self._images) // 50) * len(self._terms) // SCREEN):
            self._sandbox.review.prepare()
            self._answer(SCREEN, Scope())
        return self._sample()

    def _answer(self, count: int, scope: Scope) -> None:
        asked = [(item.image, item.keyword) for item in self._sandbox.review.questions(count, scope)]
        self._sandbox.review.answer([(image, term, image in self._members[term]) for image, term in asked])
        self._record(sorted({term for _, term in asked}))

    def _record(self, terms: list[str]) -> None:
        for term in terms:
            with self._sandbox.review.estimator(Scope(term)) as estimator:
                (keyword,) = estimator.terms
                labels = estimator.labels(keyword)
                if scored := estimator.scores(keyword, labels):
                    matches = np.array(
                        [
                            self._ids[number] in self._members[term]
                            for number in estimator.numbers(scored.rows)
                        ]
                    )
                    weights = scored.weights / ((len(self._members[term]) or self._usual_size) + 10)
                    self._recorded.append((estimator.features(keyword, labels, scored), matches, weights))

    def _sample(self) -> Sample:
        values, matches, weights = zip(*self._recorded, strict=True)
        features = np.vstack([np.column_stack(list(each.values())) for each in values])
        matches, weights = np.concatenate(matches), np.concatenate(weights)
        model = calibration.model_for(values[0])
        return Sample(model, list(values[0]), features, matches, weights / (weights @ matches))


def simulate(folder: Path, directory: Path) -> Iterator[tuple[str, Sample]]:
    with Library(directory) as library:
        starts = {"examples": Simulation.from_examples, "tags": Simulation.from_tags}
        for name, start in (
            starts | {"names": Simulation.from_names} if library.status().words else starts
        ).items():
            with library.sandbox() as sandbox:
                yield name, start(Simulation(sandbox, folder))


def log_loss(log_odds: Floats, matches: Bools, weights: Floats) -> float:
    return float(weights @ np.logaddexp(0, np.where(matches, -log_odds, log_odds)))


def fitted(samples: list[Sample]) -> Floats:
    features = np.vstack([sample.features for sample in samples])
    matches = np.concatenate([sample.matches for sample in samples])
    weights = np.concatenate([sample.weights for sample in samples]) / len(samples)
    means, spreads = features.mean(0), features.std(0)
    means[0], spreads[0] = 0, 1  # the intercept
    features, ridge = (features - means) / spreads, np.r_[0, np.full(len(means) - 1, RIDGE)]

    def objective(coefficients: Floats) -> tuple[float, Floats]:
        log_odds = features @ coefficients
        gradient = features.T @ (weights * (expit(log_odds) - matches)) + 2 * ridge * coefficients
        return log_loss(log_odds, matches, weights) + ridge @ coefficients**2, gradient

    # The probability must grow with the score.
    bounds = [(0 if name == "log score" else None, None) for name in samples[0].names]
    coefficients = minimize(objective, np.zeros(len(means)), jac=True, bounds=bounds).x / spreads
    coefficients[0] -= means @ coefficients
    return coefficients


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", metavar="SET_FOLDER=LIBRARY")
    parser.add_argument("--cache", type=Path, help="keep the simulations here, and take them from here")
    parser.add_argument("--without", metavar="SET", help="write the coefficients that leave this set out")
    arguments = parser.parse_args()
    samples: dict[str, dict[tuple[str, str], Sample]] = {}
    for folder, directory in (map(Path, argument.split("=")) for argument in arguments.sets):
        cached = arguments.cache and arguments.cache / f"review-{directory.name}.pickle"
        made = (
            pickle.loads(cached.read_bytes())
            if cached and cached.exists()
            else dict(simulate(folder, directory))
        )
        if cached:
            cached.write_bytes(pickle.dumps(made))
        for start, sample in made.items():
            samples.setdefault(sample.model, {})[folder.name, start] = sample

    print("| model | set | start | log loss a match | said at 0.5 or more | true | expected ÷ true matches |")
    written = dict(calibration.COEFFICIENTS)
    for model, of_model in samples.items():
        sets = {name for name, _ in of_model}
        others = {
            out: [one for (name, _), one in of_model.items() if name != out]
            for out in {*sets, arguments.without}
        }
        fits = {out: fitted(rest) for out, rest in others.items() if rest}
        for (name, start), sample in of_model.items() if len(sets) > 1 else ():
            log_odds = sample.features @ fits[name]
            likely = sample.weights * (log_odds >= 0) + 1e-12
            said, true = (np.average(values, weights=likely) for values in (expit(log_odds), sample.matches))
            loss, count = log_loss(log_odds, sample.matches, sample.weights), sample.weights @ expit(log_odds)
            print(f"| {model} | {name} | {start} | {loss:.2f} | {said:.2f} | {true:.2f} | {count:.2f} |")
        names = next(iter(of_model.values())).names
        written[model] = dict(zip(names, fits[arguments.without].round(3).tolist(), strict=True))
    calibration.FILE.write_text(json.dumps(written, indent=1) + "\n")


if __name__ == "__main__":
    main()
