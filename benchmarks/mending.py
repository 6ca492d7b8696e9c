"""How good is an outline after one drag for each object, and how soon does it follow the drag?

    python benchmarks/mending.py LIBRARY OBJECTS.json

The library needs keywords, and is left as it is. OBJECTS.json gives each path's true objects: `keyword`,
`crowd`, and COCO's `size` and `counts`. A drag is the true box, with each side off by a random 5% of its
length. SAM draws if its extra is installed, so run this with and without.
"""

import argparse
import json
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient

from machine import cpu_name
from picsom import Library
from picsom.errors import ConflictError
from picsom.files.shapes import Shape, union
from picsom.library import Box
from picsom.web import create_app

SLOPPINESS = 0.05


def drag_around(true: Shape, generator: np.random.Generator) -> Box:
    height, width = true.pixels.shape
    box = np.array([true.left, true.top, true.left + width, true.top + height], float)
    box += generator.normal(0, SLOPPINESS, 4) * [width, height, width, height]
    return tuple((box / (true.size * 2)).clip(0, 1).tolist())


def overlap(found: list[Shape], true: list[Shape]) -> float:
    one, other = union(found, true[0].size), union(true, true[0].size)
    return (one & other).sum() / (one | other).sum()


def measure(library: Library, truth: dict[str, list[dict]]) -> dict[str, list[float]]:
    figures, generator = defaultdict(list), np.random.default_rng(0)
    client = TestClient(create_app(library), base_url="http://localhost/api/v1/outlines")
    wanted = defaultdict(list)
    for path, objects in truth.items():
        crowded = {one["keyword"] for one in objects if one["crowd"]}
        for one in objects:
            if one["keyword"] not in crowded:
                wanted[library.images.at(path).id, one["keyword"]].append(Shape.decoded(one))
    # All the guesses come first, so that no fit is timed.
    guesses = {(image, keyword): library.outlines.of(keyword, image) for image, keyword in wanted}

    def timed(name: str, path: str, **parameters: object) -> None:
        began, used = time.perf_counter(), time.process_time()
        client.get(path, params=parameters).raise_for_status()
        figures[f"{name}, ms"].append(1000 * (time.perf_counter() - began))
        figures[f"{name}, CPU ms"].append(1000 * (time.process_time() - used))

    prepared = None
    for (image, keyword), true in wanted.items():
        if image != prepared:
            timed("opening a picture", "preparation", image=(prepared := image))
        outline = guesses[image, keyword]
        figures["keyword's overlap before"].append(overlap([one.shape for one in outline.objects], true))
        for shape in true:
            box = drag_around(shape, generator)
            timed("following a drag", "preview", image=image, prompt=box)
            drawn = []
            with suppress(ConflictError):  # nothing was found in the box
                outline = library.outlines.draw(keyword, image, box, outline.version).outlines[0]
                drawn = [outline.objects[-1].shape]
            figures["object's overlap"].append(overlap(drawn, [shape]))
        figures["keyword's overlap after"].append(overlap([one.shape for one in outline.objects], true))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("library", type=Path)
    parser.add_argument("objects", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every n-th picture")
    arguments = parser.parse_args()
    truth = dict(sorted(json.loads(arguments.objects.read_text()).items())[:: arguments.every])
    with (
        tempfile.TemporaryDirectory() as folder,
        Library(shutil.copytree(arguments.library, f"{folder}/copy")) as library,
    ):
        has_sam = library.outlines.prepare(library.images.listing(limit=1).items[0].id)
        figures = measure(library, truth)
    print(f"{cpu_name()}; {len(truth)} pictures, {'with' if has_sam else 'without'} SAM")
    print(f"{'':32}{'count':>8}{'mean':>10}{'median':>10}{'95%':>10}")
    for name, values in sorted(figures.items()):
        print(
            f"{name:32}{len(values):8}"
            + "".join(f"{v:10.3f}" for v in (np.mean(values), *np.percentile(values, (50, 95))))
        )


if __name__ == "__main__":
    main()
