"""How much of a class do five rounds of 20 find, beside the feedback rules of other search tools?

    python benchmarks/retrieval.py SET=LIBRARY [--start picture|box|words] [--queries N] [--seed N]

The peers get the text network's full whole-image vectors, and scan them all. From a box, each is run from
the whole picture and from the crop, and keeps its better figure. The linear SVM needs scikit-learn.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.svm import LinearSVC

from fitting.simulation import ROUNDS, LabelledSet, Search, print_table
from picsom.arrays import Floats
from picsom.indexing.describing import embed_texts
from picsom.relevance.rounds import METHODS

Rule = Callable[[Floats, Floats, Floats], Floats]
"""Scores the library's vectors, given those of the relevant and of the nonrelevant images."""


def nearest_to_example(vectors: Floats, relevant: Floats, _: Floats) -> Floats:
    return vectors @ relevant[0]


def average_vector(vectors: Floats, relevant: Floats, nonrelevant: Floats) -> Floats:
    away = relevant.mean(0) - nonrelevant.mean(0) if len(nonrelevant) else 0
    return vectors @ (relevant.mean(0) + away)


def best_score(vectors: Floats, relevant: Floats, nonrelevant: Floats) -> Floats:
    """Images that are nearer to a nonrelevant one come last, the nearest of them the very last."""
    best, worst = (np.max(vectors @ side.T, axis=1, initial=-1) for side in (relevant, nonrelevant))
    return np.where(best > worst, 2 + best, -worst)


def linear_svm(vectors: Floats, relevant: Floats, nonrelevant: Floats) -> Floats:
    if not len(nonrelevant):
        return vectors @ relevant.mean(0)
    marked = np.vstack([relevant, nonrelevant])
    machine = LinearSVC(class_weight="balanced", random_state=0)
    return machine.fit(marked, np.arange(len(marked)) < len(relevant)).decision_function(vectors)


def rocchio(weight: float, vectors: Floats, relevant: Floats, nonrelevant: Floats) -> Floats:
    """The first relevant vector is that of the words."""
    words, marked = relevant[0], relevant[1:]
    shift = marked.mean(0) - nonrelevant.mean(0) if len(marked) and len(nonrelevant) else 0
    return vectors @ (words + weight * shift)


FROM_PICTURES: dict[str, Rule] = {
    "no feedback (Immich)": nearest_to_example,
    "average vector (Qdrant, FiftyOne)": average_vector,
    "best score (Qdrant)": best_score,
    "linear SVM (Exquisitor)": linear_svm,
}
FROM_WORDS: dict[str, Rule] = {"no feedback (Immich)": nearest_to_example} | {
    f"Rocchio, weight {weight}": partial(rocchio, weight) for weight in (0.25, 1, 2)
}


def found_by(rule: Rule, vectors: Floats, search: Search, start: Floats, page: int) -> float:
    most = min(ROUNDS * page, search.left)
    nothing = np.zeros(0, np.intp)
    search = replace(search, feedback=replace(search.feedback, relevant=nothing))
    for _ in range(ROUNDS):
        marks = search.feedback
        scores = rule(vectors, np.vstack([start, vectors[marks.relevant]]), vectors[marks.nonrelevant])
        search = search.marked(np.argsort(np.where(search.unseen, -scores, np.inf))[:page])
    return len(search.feedback.relevant) / most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", metavar="SET=LIBRARY")
    parser.add_argument("--start", choices=["picture", "box", "words"], default="picture")
    parser.add_argument("--queries", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    labelled = LabelledSet(options.set)
    index, page = labelled.index, labelled.page
    searches = labelled.searches(options.start, options.queries, options.seed)
    vectors = labelled.view.image_rows.vectors(index.text_space("images"), np.arange(len(index)))[:, 0]

    if options.start == "words":
        starts = [
            embed_texts([search.keyword.replace("_", " ") for search in searches], labelled.context.runtime)
        ]
    else:
        starts = [[vectors[index.live & ~search.unseen][0] for search in searches]]
    if options.start == "box":
        starts.append([labelled.crop_vector(search) for search in searches])
    found = {
        f"`{name}`": np.mean([search.share_found(index, page, rank) for search in searches])
        for name, rank in METHODS.items()
    }
    for name, rule in (FROM_WORDS if options.start == "words" else FROM_PICTURES).items():
        found[name] = max(
            np.mean([found_by(rule, vectors, *pair, page) for pair in zip(searches, each, strict=True)])
            for each in starts
        )
    print(f"{labelled.name}: {len(searches)} searches from a {options.start}, in pages of {page}\n")
    print_table(["share found"], {name: [share] for name, share in found.items()})


if __name__ == "__main__":
    main()
