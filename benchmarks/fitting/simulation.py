"""Simulated searches on a labelled set, run straight on the ranker."""

import argparse
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from picsom.arrays import Bools, Floats, Ints
from picsom.evaluation.truth import Truth
from picsom.library.browsing.images import Images
from picsom.library.context import LibraryContext
from picsom.library.geometry import box_around
from picsom.library.queries.feedback import FeedbackBuilder
from picsom.library.queries.marks import MarkEntry
from picsom.library.queries.types import QueryOptions
from picsom.relevance.feedback import Feedback, Ranker, Ranking, Request
from picsom.relevance.index import Index
from picsom.relevance.rounds.refined import rank
from picsom.settings import Settings

T = TypeVar("T")
StartKind = Literal["picture", "box", "words"]
ROUNDS, PAGE = 5, 20


@dataclass(frozen=True)
class Search:
    keyword: str
    members: Bools
    feedback: Feedback
    unseen: Bools
    examples: Sequence[MarkEntry] = ()

    @property
    def left(self) -> int:
        return int(np.count_nonzero(self.members & self.unseen))

    def marked(self, rows: Ints) -> "Search":
        """After these rows have been shown, and marked rightly."""
        hits, unseen, before = self.members[rows], self.unseen.copy(), self.feedback
        unseen[rows] = False
        relevant, nonrelevant = np.r_[before.relevant, rows[hits]], np.r_[before.nonrelevant, rows[~hits]]
        outcomes = [*before.outcomes, *sorted(hits.tolist(), reverse=True)]
        after = replace(before, relevant=relevant, nonrelevant=nonrelevant, outcomes=outcomes)
        return replace(self, feedback=after, unseen=unseen)

    def rounds(self, index: Index, page: int, ranker: Ranker = rank) -> Iterator[tuple["Search", Ranking]]:
        search = self
        while search.unseen.any():
            ranking = ranker(index, search.feedback, Request(search.unseen, page, page=page))
            yield search, ranking
            search = search.marked(ranking.rows)

    def share_found(self, index: Index, page: int, ranker: Ranker = rank) -> float:
        pages = [ranking.rows for _, ranking in islice(self.rounds(index, page, ranker), ROUNDS)]
        return self.members[np.concatenate(pages)].sum() / min(ROUNDS * page, self.left)


class LabelledSet:
    """Named on the command line as SET_FOLDER=LIBRARY. The library has its images, and no keywords."""

    def __init__(self, argument: str) -> None:
        folder, library = map(Path, argument.split("="))
        self.name = folder.name
        self.context = LibraryContext(Settings.read(library=library))
        self.view, self._builder = self.context.view(), FeedbackBuilder(self.context)
        self.index = self.view.ready_index
        self.truth = Truth(folder, Images(self.context).listing().items)
        self._numbers = {image: self.context.number(image) for image in self.truth.images}
        self.page = int(np.clip(len(self.index) // 50, 4, PAGE))
        """Smaller in a small set, where five pages of 20 would find everything."""

    def keywords(self, fewest: int | None = None, commonest: float = 0.1) -> list[str]:
        fewest, most = fewest or max(self.page, 6), commonest * len(self.index)
        return [keyword for keyword, images in self.truth.members.items() if fewest <= len(images) <= most]

    def searches(
        self, kind: StartKind, count: int, seed: int, keywords: list[str] | None = None
    ) -> list[Search]:
        """The keywords take turns. Each starts at most one search from words."""
        random, keywords = np.random.default_rng(seed), random_order(keywords or self.keywords(), seed)
        if kind == "words":
            return [self.search(keyword) for keyword in keywords[:count]]
        examples = {
            word: self.truth.outlined(word) if kind == "box" else self.truth.members[word]
            for word in keywords
        }
        turns = {
            word: cycle(random.permutation(images).tolist()) for word, images in examples.items() if images
        }
        return [
            self.search(word, next(turns[word]), box=kind == "box") for word in islice(cycle(turns), count)
        ]

    def search(self, keyword: str, example: str | None = None, *, box: bool = False) -> Search:
        outline = self.truth.outline(keyword, example) if example and box else None
        part = box_around(outline.inside) if outline else None
        marks = [MarkEntry(0, self._numbers[example], None, True, part)] if example else []
        options = QueryOptions(words=None if example else keyword.replace("_", " "))
        unseen = self.index.live & ~self.view.mask_of([self._numbers[example]] if example else [])
        members = self.view.mask_of([self._numbers[image] for image in self.truth.members[keyword]])
        return Search(keyword, members, self._builder.feedback(self.view, marks, options)[0], unseen, marks)

    def crop_vector(self, search: Search) -> Floats:
        """The text network's full vector of the box from which a search starts."""
        (example,) = search.examples
        described = self._builder.described(self.view, example, example.box)
        return described.vectors[self.index.text_space("images")][0]


def random_order(items: list[str], seed: int) -> list[str]:
    return np.random.default_rng(seed).permutation(items).tolist()


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", metavar="SET=LIBRARY")
    parser.add_argument("--write", action="store_true", help="replace the package's constants")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the simulated rounds between runs")
    return parser.parse_args()


def recorded(
    simulate: Callable[[LabelledSet], Iterator[T]], options: argparse.Namespace
) -> dict[str, list[T]]:
    """What ``simulate`` yields for each set, by the set's name."""
    with ProcessPoolExecutor() as pool:
        return dict(pool.map(partial(_record, simulate, options.cache), options.sets))


def _record(
    simulate: Callable[[LabelledSet], Iterator[T]], cache: Path | None, argument: str
) -> tuple[str, list[T]]:
    name = Path(argument.split("=")[0]).name
    file = cache and cache / f"{name}-{simulate.__name__}.pickle"
    if file and file.exists():
        return name, pickle.loads(file.read_bytes())
    with threadpool_limits(1):
        records = list(simulate(LabelledSet(argument)))
    if file:
        file.write_bytes(pickle.dumps(records))
    return name, records


def print_table(columns: Sequence[str], rows: dict[str, Sequence[float]]) -> None:
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for label, figures in rows.items():
        print(f"| {label} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")
