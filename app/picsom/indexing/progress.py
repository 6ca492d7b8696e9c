"""How far indexing has come, and the steps in which it saves."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

T = TypeVar("T")
Unit = Literal["pictures", "bytes"]

STEP_SECONDS = 4
STEP_IMAGES = 1000


@dataclass(frozen=True)
class Progress:
    stage: str
    """In plain words, such as "Reading pictures"."""
    done: int = 0
    total: int | None = None
    seconds_left: float | None = None
    unit: Unit = "pictures"


Report = Callable[[Progress], None]


class Meter:
    def __init__(self, report: Report, stage: str, total: int | None = None, unit: Unit = "pictures") -> None:
        self._report, self._stage, self.total, self._unit = report, stage, total, unit
        self.done = 0
        self._first: tuple[float, int] | None = None
        report(Progress(stage, 0, total, None, unit))

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        # The pace is measured from the first result, since starting the workers is paid only once.
        began, done_then = self._first = self._first or (time.monotonic(), self.done)
        elapsed, left = time.monotonic() - began, None
        if self.total and elapsed > 1 and self.done > done_then:
            left = elapsed / (self.done - done_then) * (self.total - self.done)
        self._report(Progress(self._stage, self.done, self.total, left, self._unit))


def in_steps(items: Iterable[T]) -> Iterator[list[T]]:
    """Gather a few seconds' worth at a time: that is all that a kill can lose."""
    step: list[T] = []
    began = time.monotonic()
    for item in items:
        step.append(item)
        if len(step) >= STEP_IMAGES or time.monotonic() - began > STEP_SECONDS:
            yield step
            step, began = [], time.monotonic()
    if step:
        yield step
