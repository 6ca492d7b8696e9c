"""What every experiment works with: a set's truth, and its images in a sandbox."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from picsom.errors import InputError, NotFoundError
from picsom.evaluation.truth import Truth
from picsom.indexing.progress import Meter, Report
from picsom.library import Sandbox

T = TypeVar("T")

FEWEST_TO_FIND = 20
FEWEST_OUTLINED = 10
COMMONEST_TO_FIND = 0.1
COMMONEST_TO_FOCUS = 0.6


@dataclass(frozen=True)
class Study:
    library: Sandbox
    truth: Truth
    named: Sequence[str]
    """The keywords to try. With none, each experiment takes those that suit it."""
    seed: int
    progress: Report

    def __post_init__(self) -> None:
        for keyword in self.named:
            if len(self.truth.members.get(keyword, ())) < 2:
                raise NotFoundError(f"The set has fewer than two pictures with the keyword {keyword!r}.")

    def random(self, *purpose: str) -> np.random.Generator:
        """A generator of its own for each purpose, so that one draw does not depend on the others."""
        return np.random.default_rng([self.seed, *hashlib.sha256("\0".join(purpose).encode()).digest()])

    def sample(self, items: Sequence[T], most: int | None, *purpose: str) -> list[T]:
        return [items[place] for place in self.random(*purpose).permutation(len(items))[:most]]

    def track(self, items: Sequence[T], stage: str) -> Iterator[T]:
        meter = Meter(self.progress, stage, len(items))
        for item in items:
            yield item
            meter.advance()

    def _rarer_than(self, share: float) -> list[str]:
        most = share * len(self.truth.images)
        return [keyword for keyword, members in self.truth.members.items() if len(members) <= most]

    def keywords_to_find(self) -> list[str]:
        rare = self._rarer_than(COMMONEST_TO_FIND)
        keywords = self.named or [word for word in rare if len(self.truth.members[word]) >= FEWEST_TO_FIND]
        if not keywords:
            raise InputError(
                f"No keyword has {FEWEST_TO_FIND} pictures or more and is on at most {COMMONEST_TO_FIND:.0%} "
                "of the set. Name some with --keyword."
            )
        return list(keywords)

    def images_to_focus(self, most: int | None) -> dict[str, list[str]]:
        """A sample of the outlined images of each keyword that has enough of them."""
        fewest = 1 if self.named else FEWEST_OUTLINED
        keywords = self.track(self.named or self._rarer_than(COMMONEST_TO_FOCUS), "Reading masks")
        outlined = {keyword: self.truth.outlined(keyword) for keyword in keywords}
        if lacking := [keyword for keyword in self.named if not outlined[keyword]]:
            raise InputError(f"No mask outlines {lacking[0]!r}.")
        chosen = {
            keyword: self.sample(images, most, keyword)
            for keyword, images in outlined.items()
            if len(images) >= fewest
        }
        if not chosen:
            raise InputError(
                f"No keyword is outlined in {FEWEST_OUTLINED} masks or more and is on at most "
                f"{COMMONEST_TO_FOCUS:.0%} of the set. Add masks, or name keywords with --keyword."
            )
        return chosen
