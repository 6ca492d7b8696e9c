"""Does a keyword edit's cost follow the library's size? Times the Python interface on made-up catalogues.

    python benchmarks/catalogue.py 10000 1000000

Each has 1,110 keywords in a tree of three levels, and three taggings for each picture, by Zipf's law. One
picture in twenty has no file. Times are CPU milliseconds, and medians of nine unless marked "first".
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

from machine import cpu_name
from picsom import Library
from picsom.storage import keyword_counts, keyword_edits
from picsom.storage.catalogue import Catalogue
from picsom.storage.writer import Writer

T = TypeVar("T")

TRIES = 9
PATHS = [(f"kind {a}", f"group {a}{b}", f"term {a}{b}{c}") for a, b, c in product(range(10), repeat=3)]


def image_id(number: int) -> str:
    return f"{number:032x}"


def make(directory: Path, count: int) -> None:
    catalogue, random = Catalogue(directory / "catalogue.sqlite"), np.random.default_rng(0)
    with catalogue.writing() as db:
        ids = keyword_edits.at_paths(Writer(db), PATHS, declared=True)
        shares = 1 / np.arange(1, len(PATHS) + 1)
        drawn = random.choice([ids[path] for path in PATHS], (count, 3), p=shares / shares.sum())
        pairs = np.unique(drawn * (count + 1) + np.arange(1, count + 1)[:, None])
        db.exec_driver_sql(
            "INSERT INTO images (number, id, pixel_hash, width, height, first_path) "
            "VALUES (?, ?, '', 4, 3, ?)",
            [(n, image_id(n), f"{n:08}.jpg" if n % 20 else None) for n in range(1, count + 1)],
        )
        db.exec_driver_sql(
            "INSERT INTO taggings (keyword, image, accepted, source) VALUES (?, ?, 1, 'file')",
            [divmod(pair, count + 1) for pair in pairs.tolist()],
        )
        keyword_counts.rebuild(db)
    catalogue.close()


def measure(library: Library, count: int) -> dict[str, float]:
    times = defaultdict(list)

    def timed(name: str, action: Callable[..., T], *arguments: object) -> T:
        began = time.process_time()
        result = action(*arguments)
        times[name].append(1000 * (time.process_time() - began))
        return result

    keywords, random = library.keywords, np.random.default_rng(1)
    library.status()
    timed("first list of 100 keywords, with covers", keywords.listing, 100)
    for _ in range(TRIES):
        some = [image_id(n) for n in (random.choice(count // 20, 500, replace=False) * 20 + 1).tolist()]
        edits = [timed("tag 20 pictures", keywords.add, "term 000", some[:20])]
        timed("list 100 keywords after that", keywords.listing, 100)
        edits += [timed("untag 20 pictures", keywords.remove, "term 000", some[:20])]
        timed("the whole tree after that", keywords.tree)
        edits += [timed("tag 500 pictures with a new keyword", keywords.add, "new", some)]
        edits += [timed("merge those into the commonest", keywords.rename, "new", "term 000")]
        edits += [timed("rename the commonest", keywords.rename, "term 000", "first")]
        edits += [
            timed("move a rare keyword to another parent", keywords.rename, "term 999", "group 00|term 999")
        ]
        edits += [timed("delete a rare keyword", keywords.delete, "term 099")]
        edits += [timed("delete a whole branch", keywords.delete, "kind 1")]
        timed("near misses", keywords.similar, "trem 12")
        timed("the revision", library.history.revision)
        for edit in edits[:0:-1]:
            library.history.undo(edit.id)
        timed("undo the tagging of 20", library.history.undo, edits[0].id)
    return {name: median(each) for name, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("counts", type=int, nargs="+", help="numbers of pictures, from 10,000")
    counts, columns = parser.parse_args().counts, []
    for count in counts:
        with TemporaryDirectory() as scratch:
            make(Path(scratch), count)
            with Library(scratch) as library:
                columns.append(measure(library, count))
    print(f"| on {cpu_name()} |", " | ".join(f"{count:,}" for count in counts), "|")
    print("|---" * (len(counts) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.1f}" for column in columns), "|")


if __name__ == "__main__":
    main()
