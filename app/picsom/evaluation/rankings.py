"""How well a ranking of each image's segments agrees with the truth (Viitaniemi and Laaksonen, 7.1)."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from picsom.arrays import Bools, Floats
from picsom.evaluation.roc import Curve
from picsom.evaluation.study import Study
from picsom.library import FocusOptions


class Ranked(NamedTuple):
    """One image's segments. Each array has one value for each."""

    scores: Floats
    true: Bools
    overlaps: Floats

    @property
    def best(self) -> Bools:
        return np.arange(len(self.overlaps)) == self.overlaps.argmax()


Truths = Mapping[str, tuple[Bools, Floats]]
"""For each image, whether each segment is true, and its overlap."""
Task = Callable[[Ranked], tuple[Floats, Bools]]
"""Picks the scores that compete, and says which of them should come first."""

ANY, BEST, BEST_OF_TRUE = "any true segment", "the best segment", "the best among the true"
TASKS: dict[str, Task] = {
    ANY: lambda image: (image.scores, image.true),
    BEST: lambda image: (image.scores, image.best),
    BEST_OF_TRUE: lambda image: (image.scores[image.true], image.best[image.true]),
}


def ranked(study: Study, keyword: str, truths: Truths, options: FocusOptions) -> list[Ranked]:
    """In the order of ``truths``, and for as many of each image's first nodes as its truth covers."""
    listing = study.library.focus.ranked(keyword, options, segments=None)
    segments = {focused.image: focused.segments for focused in listing.items}
    images = []
    for image, (true, overlaps) in truths.items():
        scores = {segment.node: segment.score for segment in segments[image]}
        images.append(Ranked(np.array([scores[node] for node in range(len(true))]), true, overlaps))
    return images


def _is_contest(wanted: Bools) -> bool:
    return bool(wanted.any() and not wanted.all())


def curves(images: Sequence[Ranked], task: str) -> list[Curve]:
    """One for each image that has both a right and a wrong answer."""
    return [Curve.of(scores, wanted) for scores, wanted in map(TASKS[task], images) if _is_contest(wanted)]


def pooled_error(images: Sequence[Ranked], task: str) -> float | None:
    """The equal error rate of all the images' segments in one list."""
    if not images:
        return None
    scores, wanted = map(np.concatenate, zip(*map(TASKS[task], images), strict=True))
    return Curve.of(scores, wanted).equal_error_rate if _is_contest(wanted) else None
