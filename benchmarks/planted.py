"""Do the maps find real pictures that are planted among many synthetic ones?

    python benchmarks/planted.py LIBRARY [--queries N] [--exhaustive]

The library comes from `benchmarks/synthetic.py --plant`. A query starts from a planted picture or from its
keyword's name, and marks five rounds truly. Scoring a million pictures in every round takes hours,
so by default the peer scores every planted picture and meets no other, which is an easier task.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from picsom import Example, Filter, Library, Mark, QueryOptions
from synthetic import PLANTED, TRUTH

ROUNDS, PAGE = 5, 20


def share_found(library: Library, members: set[str], examples: list[Example], options: QueryOptions) -> float:
    marks: list[Mark] = []
    for _ in range(ROUNDS):
        results = library.queries.search(examples, options, marks).results
        marks += [Mark(result.image, result.image in members) for result in results]
    return sum(bool(mark.relevant) for mark in marks) / min(ROUNDS * PAGE, len(members) - len(examples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--exhaustive", action="store_true")
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    truth: dict[str, list[str]] = json.loads((arguments.library / TRUTH).read_text())
    planted = len(set().union(*truth.values()))
    names = [name for name, members in truth.items() if PAGE <= len(members) <= planted / 4]
    names = np.resize(random.permutation(names), arguments.queries).tolist()
    starts = {
        "a picture": [(name, [Example(str(random.choice(truth[name])))], None) for name in names],
        "words": [(name, [], name.replace("_", " ")) for name in dict.fromkeys(names)],
    }
    with Library(arguments.library) as library:
        total = library.status().images
        scanning = QueryOptions(
            candidates=total, filter=Filter(under=None if arguments.exhaustive else PLANTED)
        )
        print(f"{planted:,} planted among {total:,}\n")
        print("| from | by the maps | scanning | kept |\n|---|---|---|---|")
        for start, queries in starts.items():
            ours, peer = (
                np.mean(
                    [
                        share_found(library, set(truth[name]), examples, replace(options, words=words))
                        for name, examples, words in queries
                    ]
                )
                for options in (QueryOptions(), scanning)
            )
            print(f"| {start} | {ours:.3f} | {peer:.3f} | {ours / peer:.0%} |", flush=True)


if __name__ == "__main__":
    main()
