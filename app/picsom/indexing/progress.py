"""How far indexing has come."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    """In plain words, such as "Reading images"."""
    done: int = 0
    total: int | None = None
    seconds_left: float | None = None


Report = Callable[[Progress], None]


class Meter:
    def __init__(self, report: Report, stage: str, total: int | None = None) -> None:
        self._report, self._stage, self._total = report, stage, total
        self._done = 0
        self._first: tuple[float, int] | None = None
        report(Progress(stage, 0, total))

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        # The pace is measured from the first result, since starting the workers is paid only once.
        began, done_then = self._first = self._first or (time.monotonic(), self._done)
        elapsed, left = time.monotonic() - began, None
        if self._total and elapsed > 1:
            left = elapsed / (self._done - done_then) * (self._total - self._done)
        self._report(Progress(self._stage, self._done, self._total, left))
