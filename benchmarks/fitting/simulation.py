"""Simulated searches on a labelled set, run straight on the ranker."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

import numpy as np

from picsom.arrays import Bools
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

StartKind = Literal["picture", "box", "words"]
ROUNDS, PAGE = 5, 20


@dataclass(frozen=True)
class Search:
    keyword: str
    members: Bools
    feedback: Feedback
    unseen: Bools

    @property
    def left(self) -> int:
        return int(np.count_nonzero(self.members & self.unseen))

    def marked(self, rows: np.ndarray) -> "Search":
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
        return Search(keyword, members, self._builder.feedback(self.view, marks, options)[0], unseen)


def random_order(items: list[str], seed: int) -> list[str]:
    return np.random.default_rng(seed).permutation(items).tolist()
