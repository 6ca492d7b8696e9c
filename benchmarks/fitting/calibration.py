"""Fit what turns scores into probabilities, and into a range for the matches that are left.

    python benchmarks/fitting/calibration.py SET=LIBRARY... [--write]

Long searches for rare and for common things are simulated, a quarter of them without the text spaces.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from simulation import PAGE, LabelledSet, parse_arguments, recorded

from picsom.arrays import Bools, Floats
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.refined.ranking import CANDIDATES

SEARCHES, FROM_WORDS = 36, 4
MOST_ROUNDS, ROUNDS_AFTER_THE_LAST = 25, 3
SKIPPED = 3


@dataclass(frozen=True)
class Round:
    search: int
    common: bool
    labels: Bools
    held_out: Floats
    background: Floats
    outcomes: Bools
    scores: Floats
    weights: Floats
    matches: Bools
    left: int


def long_searches(labelled: LabelledSet) -> Iterator[Round]:
    whole = labelled.index
    quick = replace(whole, spaces={key: one for key, one in whole.spaces.items() if one.role != "text"})
    keywords = labelled.keywords(10, 0.6)
    searches = labelled.searches("picture", SEARCHES, 100, keywords)
    searches += labelled.searches("words", FROM_WORDS, 101, keywords)
    for number, search in enumerate(searches):
        index = quick if number % 4 == 3 and search.feedback.words is None else whole
        empty = turn = 0
        while turn < MOST_ROUNDS and search.unseen.any() and empty < ROUNDS_AFTER_THE_LAST:
            learner = Learner.fit(index, search.feedback, "both")
            generator = CandidateGenerator.of(learner)
            candidates = generator.candidates(search.unseen, CANDIDATES)
            sampled, weights = generator.sample_of_rest(search.unseen, candidates)
            rows = np.r_[candidates, sampled]
            scores = learner.scores(rows)
            yield Round(
                number,
                search.members.mean() > 0.1,
                learner.training_set.labels,
                learner.held_out,
                learner.scores_of(learner.training_set.background),
                np.array(search.feedback.outcomes, bool),
                scores,
                np.r_[np.ones(len(candidates)), weights],
                search.members[rows],
                search.left,
            )
            # Late rounds differ little from each other, so they are taken several at a time.
            pages = 1 if turn < 5 else SKIPPED
            empty, turn = empty + pages * (not search.left), turn + pages
            for page in np.split(rows[np.argsort(-scores)][: pages * PAGE], PAGE * np.arange(1, pages)):
                search = search.marked(page)


def main() -> None:
    options = parse_arguments(__doc__)
    recorded(long_searches, options)


if __name__ == "__main__":
    main()
