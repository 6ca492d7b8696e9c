"""How long do a keyword's first page, its masks and a drag take, beside a round?

python benchmarks/focusing.py LIBRARY

The library needs keywords. It is copied without its stored masks. All times are CPU time on one core.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TypeVar

from threadpoolctl import threadpool_limits

from machine import cpu_name
from picsom import Library
from picsom.library import Example, Mark

T = TypeVar("T")


def milliseconds(work: Callable[[T], object], items: Iterable[T]) -> float:
    times = []
    for item in items:
        began = time.process_time()
        work(item)
        times.append(1000 * (time.process_time() - began))
    return median(times)


def measure(library: Library, count: int) -> dict[str, float]:
    focus, masks = library.focus, library.focus.masks
    keywords = [keyword.name for keyword in library.keywords.listing(2 * count).items[::2]]
    first_page = milliseconds(lambda keyword: focus.ranked(keyword, limit=60), keywords)
    pairs = [(keyword, focus.ranked(keyword, limit=1).items[0].image) for keyword in keywords]
    rounds = [library.queries.start([Example(image=image)]) for _, image in pairs]
    answers = [
        (shown.query, [Mark(each.image, place % 2 == 0) for place, each in enumerate(shown.results)])
        for shown in rounds
    ]

    def drag(image: str) -> float:
        masks.prepare(image)
        return milliseconds(lambda box: masks.in_box(image, box), [(0.2, 0.3, 0.6, 0.8)])

    figures = {
        "a round": milliseconds(lambda answer: library.queries.next_round(*answer), answers),
        "a keyword's first page": first_page,
        "a mask, the first time": milliseconds(lambda pair: masks.of(*pair, full_size=True), pairs),
        "a mask, again": milliseconds(lambda pair: masks.of(*pair, full_size=True), pairs),
    }
    shutil.rmtree(library.settings.library / "derived" / "masks", ignore_errors=True)
    figures["a mask, from stored tokens"] = milliseconds(lambda pair: masks.of(*pair), pairs)
    figures["a drag, without SAM"] = median(drag(image) for _, image in pairs)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--keywords", type=int, default=10)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, threadpool_limits(1):
        copy = shutil.copytree(
            options.library, Path(scratch, "library"), ignore=shutil.ignore_patterns("masks", "tokens")
        )
        with Library(copy, workers=0) as library:
            print(f"{library.status().images:,} pictures, {cpu_name()}\n\n| | ms | rounds |\n|---|---|---|")
            figures = measure(library, options.keywords)
    for name, figure in figures.items():
        print(f"| {name} | {figure:.0f} | {figure / figures['a round']:.1f} |")


if __name__ == "__main__":
    main()
