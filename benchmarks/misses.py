"""Does the interval of a check for misses hold as often as it says?

    python benchmarks/misses.py SET=LIBRARY [--queries N] [--checks N]

Each search has three rounds, and then its checks. The library's own queries are left alone.
"""

import argparse
from pathlib import Path

import numpy as np

from fitting.simulation import print_table
from picsom import Library
from picsom.evaluation.truth import Truth
from picsom.library import Example, Mark, Round

ROUNDS = 3


def marks_for(shown: Round, members: list[str]) -> list[Mark]:
    return [Mark(result.image, result.image in members) for result in shown.results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", metavar="SET=LIBRARY")
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--checks", type=int, default=2)
    options = parser.parse_args()
    folder, directory = map(Path, options.set.split("="))
    random, outcomes = np.random.default_rng(0), []
    with Library(directory) as library, library.sandbox() as sandbox:
        queries, truth = sandbox.queries, Truth(folder, sandbox.images.listing().items)
        classes = [some for some in truth.members.values() if 10 <= len(some) <= 0.6 * len(truth.images)]
        for place in np.resize(random.permutation(len(classes)), options.queries):
            members = classes[place]
            shown = queries.start([Example(str(random.choice(members)))])
            for number in range(1, ROUNDS + options.checks):
                shown = queries.next_round(shown.query, marks_for(shown, members), check=number >= ROUNDS)
                if number >= ROUNDS:
                    queries.mark(shown.query, marks_for(shown, members))
                    said = queries.recall(shown.query)
                    holds = said.recall_low <= said.found / len(members) <= said.recall_high
                    outcomes.append([said.confidence, holds, said.recall_high - said.recall_low])
    means = np.reshape(outcomes, (-1, options.checks, 3)).mean(0)
    print_table(["stated", "held", "mean width"], {f"check {n}": row for n, row in enumerate(means, 1)})


if __name__ == "__main__":
    main()
