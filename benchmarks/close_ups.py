"""Does an upload of a detail find the picture that it was cut from, on the first page?

    python benchmarks/close_ups.py SET=LIBRARY [--queries N] [--seed N]

The set needs objects.json, with each picture's objects as COCO run lengths. A detail is the box of one
object that covers under a tenth of its picture. For comparison, whole images are searched alone too.
"""

import argparse
import json
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from pycocotools.mask import toBbox

from fitting.simulation import print_table
from picsom import Library
from picsom.library import Example, QueryOptions

SHARES, LEAST_SIDE = (0.008, 0.1), 32
PAGES = (1, 10, 20)


def details(folder: Path, seed: int) -> Iterator[tuple[Path, bytes]]:
    random, objects = np.random.default_rng(seed), json.loads((folder / "objects.json").read_text())
    for path in random.permutation(list(objects)):
        with Image.open(folder / "images" / path) as image:
            boxes = [toBbox(one) for one in objects[path] if not one["crowd"]]
            small = [
                (left, top, left + width, top + height)
                for left, top, width, height in boxes
                if SHARES[0] < width * height / np.prod(image.size) < SHARES[1]
                and min(width, height) > LEAST_SIDE
            ]
            if small:
                image.convert("RGB").crop(small[random.integers(len(small))]).save(jpeg := BytesIO(), "JPEG")
                yield folder / "images" / path, jpeg.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", metavar="SET=LIBRARY")
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folder, directory = map(Path, options.set.split("="))
    places: dict[str, list[int]] = {"both": [], "images": []}
    with Library(directory) as library, library.sandbox() as sandbox:
        for path, jpeg in islice(details(folder, options.seed), options.queries):
            source, example = library.images.at(path).id, Example(upload=sandbox.queries.upload(jpeg))
            for objects, found in places.items():
                results = sandbox.queries.search([example], QueryOptions(objects=objects)).results
                found.append([*(result.image for result in results), source].index(source))
        print(f"{len(places['both'])} details, among {library.status().images:,} pictures\n")
    table = {objects: [np.mean(np.less(found, page)) for page in PAGES] for objects, found in places.items()}
    print_table([f"in the first {page}" for page in PAGES], table)


if __name__ == "__main__":
    main()
