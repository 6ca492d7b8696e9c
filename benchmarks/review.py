"""What does the review queue save, and how long does its next screen take?

    python benchmarks/review.py answers SET_FOLDER LIBRARY
    python benchmarks/review.py time LIBRARY [--terms 1000]

`answers` catalogues a labelled set twice: by one search from words for each term, and by the queue, until its
F1 is the same. Either way, what is likely at the end is accepted. The library has no keywords.

`time` adds terms to a library that has keywords, so give it a copy. A screen is its answers and its next
twenty questions, over HTTP, after the time that a person needs to answer.
"""

import argparse
import time
from collections.abc import Collection
from pathlib import Path

import numpy as np

from machine import cpu_name
from picsom import Library, Mark, QueryOptions, Scope
from picsom.evaluation.truth import Truth
from picsom.library import Sandbox
from picsom.relevance.vocabulary import GENERAL
from scale import milliseconds, round_times, serving

ROUNDS, PAGE, SCREENS = 5, 20, 15
MOST_TERMS = 30
ANSWERING_SECONDS = 1


def f1(tagged: Collection[str], members: set[str]) -> float:
    return 2 * len(members.intersection(tagged)) / (len(tagged) + len(members))


def by_searching(sandbox: Sandbox, term: str, members: set[str]) -> float:
    shown = sandbox.queries.start(options=QueryOptions(words=term, page_size=PAGE))
    for _ in range(ROUNDS):
        marks = [Mark(result.image, result.image in members) for result in shown.results]
        shown = sandbox.queries.next_round(shown.query, marks)
    likely = [result.image for result in sandbox.queries.likely(shown.query).results]
    return f1({*sandbox.queries.get(shown.query).found, *likely}, members)


def compare_answers(folder: Path, directory: Path) -> None:
    with Library(directory) as library, library.sandbox() as sandbox:
        truth = Truth(folder, sandbox.images.listing().items)
        usable = [
            term for term, images in truth.members.items() if 20 <= len(images) <= 0.6 * len(truth.images)
        ]
        members = {
            term: set(truth.members[term])
            for term in np.random.default_rng(0).permutation(usable)[:MOST_TERMS].tolist()
        }
        goal = np.mean([by_searching(sandbox, term, images) for term, images in members.items()])
        print(
            f"One search for each of {len(members)} terms: F1 {goal:.3f} from {ROUNDS * PAGE} answers a term"
        )
        accepted = {term: set() for term in members}
        for term in members:
            sandbox.keywords.create(term)
        for each in range(10, ROUNDS * PAGE + 1, 10):
            for _ in range(10 * len(members) // PAGE):
                asked = [(item.image, item.keyword) for item in sandbox.review.questions(PAGE)]
                sandbox.review.answer([(image, term, image in members[term]) for image, term in asked])
                sandbox.review.prepare()
                for image, term in asked:
                    accepted[term] |= {image} & members[term]
            likely = {
                term: {item.image for item in sandbox.review.likely(Scope(term)).items} for term in members
            }
            reached = np.mean([f1(accepted[term] | likely[term], members[term]) for term in members])
            print(f"The queue: F1 {reached:.3f} from {each} answers a term", flush=True)
            if reached >= goal:
                return


def compare_times(directory: Path, terms: int) -> None:
    with Library(directory) as library:
        keywords, images = (
            [keyword.name for keyword in library.keywords.listing().items],
            library.status().images,
        )
        for word in (
            np.random.default_rng(0).permutation(np.load(GENERAL)["words"])[: terms - len(keywords)].tolist()
        ):
            library.keywords.create(word)
    with serving(directory) as server:
        rounds = np.median(round_times(server, keywords[:10], "refined"))
        began = time.perf_counter()
        first = milliseconds(lambda: server.get("/review"))
        while server.get("/review/keywords")["pending"]:
            time.sleep(1)
        print(f"{images:,} pictures, {terms:,} terms, {cpu_name()}")
        print(
            f"The first screen: {first:.0f} ms; all terms estimated after {time.perf_counter() - began:.0f} s"
        )
        items, screens = server.get("/review")["items"], []
        for _ in range(SCREENS):
            pairs = [{"image": item["image"], "keyword": item["keyword"]} for item in items]
            time.sleep(ANSWERING_SECONDS)
            began = time.perf_counter()
            server.post("/review", accepted=pairs[::2], rejected=pairs[1::2])
            items = server.get("/review")["items"]
            screens.append(1000 * (time.perf_counter() - began))
    screen = np.median(screens)
    print(f"A screen: {screen:.0f} ms; a round: {rounds:.0f} ms; ratio {screen / rounds:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["answers", "time"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--terms", type=int, default=1000)
    arguments = parser.parse_args()
    if arguments.job == "answers":
        compare_answers(*arguments.paths)
    else:
        compare_times(*arguments.paths, arguments.terms)


if __name__ == "__main__":
    main()
