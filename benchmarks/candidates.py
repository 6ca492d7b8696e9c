"""What do the maps gain, and what do they lose, by choosing the images that a round scores?

    python benchmarks/candidates.py speed LIBRARY   a round and its candidates, beside faiss
    python benchmarks/candidates.py found LIBRARY   what five rounds find among a tenth, beside scoring all

Queries are made from the library's keywords. `speed` needs faiss, and 2.5 GB for 100,000 pictures.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from machine import cpu_name
from picsom.arrays import Bools, Floats, Ints
from picsom.library.context import LibraryContext
from picsom.relevance.feedback import Feedback, Request
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.refined.ranking import CANDIDATES, rank
from picsom.settings import Settings
from picsom.storage import keyword_tree, keywords

PAGE, ROUNDS = 20, 5
NEIGHBOURS = 100
"""How many faiss returns for each vector."""
PROBES = (1, 4, 16)


def classes_of(context: LibraryContext, least: int) -> list[Bools]:
    """The members of each keyword that has enough pictures, and at most a tenth of the library."""
    view = context.view()
    with context.catalogue.reading() as db:
        ids = [keyword.id for keyword in keyword_tree.load(db)]
        classes = (view.mask_of(keywords.members(db, keyword)) for keyword in ids)
        return [members for members in classes if least <= members.sum() <= len(members) / 10]


def unmarked(index: Index, feedback: Feedback) -> Bools:
    allowed = index.live.copy()
    allowed[feedback.relevant] = allowed[feedback.nonrelevant] = False
    return allowed


def share_found(index: Index, members: Bools, start: int, candidates: int) -> float:
    seen = np.array([start])
    for _ in range(ROUNDS):
        feedback = Feedback(seen[members[seen]], seen[~members[seen]])
        seen = np.r_[
            seen, rank(index, feedback, Request(unmarked(index, feedback), candidates=candidates)).rows
        ]
    return (members[seen].sum() - 1) / min(PAGE * ROUNDS, members.sum() - 1)


def found(context: LibraryContext, count: int) -> None:
    index, classes, random = context.view().ready_index, classes_of(context, PAGE), np.random.default_rng(0)
    drawn = [classes[place] for place in np.resize(random.permutation(len(classes)), count)]
    starts = [(members, int(random.choice(np.flatnonzero(members)))) for members in drawn]
    tenth, whole = (
        np.mean([share_found(index, *start, candidates) for start in starts])
        for candidates in (len(index) // 10, len(index))
    )
    print(
        f"{len(index):,} pictures, {count} queries\n\n| all scored | a tenth scored | kept |\n|---|---|---|"
    )
    print(f"| {whole:.3f} | {tenth:.3f} | {tenth / whole:.1%} |")


def all_vectors(index: Index, key: SpaceKey) -> Iterator[Floats]:
    for rows in np.array_split(np.arange(len(index)), len(index) // 2000 + 1):
        yield np.concatenate(index.spaces[key].vectors(rows))


def peer_of(index: Index, key: SpaceKey, *, exact: bool) -> Any:
    import faiss

    faiss.cvar.distance_compute_blas_threshold = 1  # its exact search is far faster as a matrix product
    rows, slots, dimensions = index.spaces[key].codes.shape
    lists = round((rows * slots) ** 0.5)
    peer = faiss.index_factory(
        dimensions, "Flat" if exact else f"IVF{lists},Flat", faiss.METRIC_INNER_PRODUCT
    )
    if not exact:
        sample = np.random.default_rng(0).permutation(rows)[: 50 * lists // slots]
        peer.train(np.concatenate(index.spaces[key].vectors(sample)))
    for vectors in all_vectors(index, key):
        peer.add(vectors)
    return peer


def peer_candidates(index: Index, peers: dict[SpaceKey, Any], feedback: Feedback) -> Ints:
    """The neighbours of the relevant pictures and of their leaves vote, each space with the same weight."""
    owners, votes = [], []
    for key, peer in peers.items():
        vectors = index.spaces[key].vectors(feedback.relevant)
        cosines, objects = peer.search(vectors[index.is_object(key, feedback.relevant)], NEIGHBOURS)
        owners.append(objects[objects >= 0] // vectors.shape[1])
        votes.append(cosines[objects >= 0] / vectors.shape[1])
    rows, places = np.unique(np.concatenate(owners), return_inverse=True)
    rows = rows[np.argsort(-np.bincount(places, np.concatenate(votes)))]
    return rows[unmarked(index, feedback)[rows]][:CANDIDATES]


def measured(searches: Sequence[Callable[[], Ints]], pages: Sequence[Ints]) -> tuple[float, float]:
    """The median milliseconds, and the share of each exhaustive page that the search returned."""
    times, recalls = [], []
    for search, page in zip(searches, pages, strict=False):
        began = time.perf_counter()
        rows = search()
        times.append(time.perf_counter() - began)
        recalls.append(np.isin(page, rows).mean())
    return 1000 * float(np.median(times)), float(np.mean(recalls))


def speed(context: LibraryContext, count: int) -> None:
    index, random = context.view().ready_index, np.random.default_rng(0)
    classes = classes_of(context, 3 * PAGE)
    queries = [
        Feedback(*(random.choice(np.flatnonzero(side), PAGE, replace=False) for side in (members, ~members)))
        for members in (classes[place] for place in random.permutation(len(classes))[:count])
    ]

    def page(feedback: Feedback, candidates: int | None = None) -> Ints:
        return rank(index, feedback, Request(unmarked(index, feedback), candidates=candidates)).rows

    def by_maps(feedback: Feedback, learner: Learner) -> Ints:
        return CandidateGenerator.of(learner).candidates(unmarked(index, feedback), CANDIDATES)

    def report(name: str, searches: Sequence[Callable[[], Ints]], ours: float | None = None) -> float:
        took, recall = measured(searches, pages)
        print(f"| {name} | {took:.1f} | {took / (ours or took):.1f}× | {recall:.2f} |", flush=True)
        return took

    pages = [page(feedback, len(index)) for feedback in queries]
    print(f"{cpu_name()}; {len(index):,} pictures, {len(queries)} queries of {PAGE} relevant pictures")
    print(f"Recall is the share of the exhaustive first page that is among {CANDIDATES} candidates.\n")
    print("| | ms | time against PicSOM's | recall |\n|---|---|---|---|")
    ours = report("a whole PicSOM round", [partial(page, feedback) for feedback in queries])
    peers = {key: peer_of(index, key, exact=True) for key in index.spaces}
    report(
        "exact faiss, 2 queries", [partial(peer_candidates, index, peers, one) for one in queries[:2]], ours
    )
    peers.clear()

    ours = report(
        "TS-SOM candidates", [partial(by_maps, one, Learner.fit(index, one, "both")) for one in queries]
    )
    peers = {key: peer_of(index, key, exact=False) for key in index.spaces}
    for name, keys in (("images and segments", index.spaces), ("images only", index.spaces_of("images"))):
        for probes in PROBES:
            for peer in peers.values():
                peer.nprobe = probes
            search = partial(peer_candidates, index, {key: peers[key] for key in keys})
            report(f"faiss IVF, {name}, nprobe {probes}", [partial(search, one) for one in queries], ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["speed", "found"])
    parser.add_argument("library", type=Path)
    parser.add_argument("--queries", type=int, help="default: 12 for speed, 100 for found")
    options = parser.parse_args()
    part, count = (speed, 12) if options.part == "speed" else (found, 100)
    part(LibraryContext(Settings.read(library=options.library)), options.queries or count)


if __name__ == "__main__":
    main()
