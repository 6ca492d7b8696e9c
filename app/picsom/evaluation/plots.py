"""Line plots, as far as their numbers go. ``templates/report.html`` draws them."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, floor, log10

MOST_TICKS = 6


@dataclass(frozen=True)
class Line:
    label: str
    points: list[tuple[float, float]]

    @classmethod
    def through(cls, label: str, xs: Iterable[float], ys: Iterable[float]) -> "Line":
        return cls(label, [(round(float(x), 4), round(float(y), 4)) for x, y in zip(xs, ys, strict=True)])


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    lines: list[Line]

    def ticks(self, axis: int) -> list[float]:
        """Round numbers from zero to the largest value on an axis, or just past it."""
        largest = max((point[axis] for line in self.lines for point in line.points), default=0) or 1
        power = 10.0 ** floor(log10(largest / MOST_TICKS))
        step = next(size * power for size in (1, 2, 5, 10) if size * power * MOST_TICKS >= largest)
        return [round(step * count, 9) for count in range(ceil(round(largest / step, 9)) + 1)]
