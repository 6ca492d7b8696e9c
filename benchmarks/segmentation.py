"""How fast is the focusing paper's segmentation, against scikit-image's graph merging?

    python benchmarks/segmentation.py FOLDER [--count N]

PicSOM is timed from pixels to the tree. scikit-image is handed PicSOM's starting regions, colours
and edge strengths, and only builds their graph and merges it by the same criterion. One thread each.
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import graph
from threadpoolctl import threadpool_limits

from machine import cpu_name
from picsom.files.scanning import Found, scan
from picsom.segmentation import Segmenter, segment
from picsom.segmentation.criteria import EDGE_WEIGHT_GAMMA, SIZE_CAP_A, SIZE_FLOOR_B
from picsom.segmentation.merging import Regions
from picsom.segmentation.oversegmentation import lab_regions

SIZE = (256, 171)
SEGMENTER = Segmenter("edges", 8)


def graph_merging(regions: Regions) -> None:
    """Equations 1 and 2, down to one region."""
    pixels = regions.labels.size

    def price(one: dict, other: dict, edge: float) -> float:
        colours = np.linalg.norm(one["sum"] / one["size"] - other["sum"] / other["size"])
        smaller = min(one["size"], other["size"]) / pixels
        return (min(smaller, SIZE_CAP_A) + SIZE_FLOOR_B) * (colours + EDGE_WEIGHT_GAMMA * edge)

    def join(rag: graph.RAG, source: int, target: int) -> None:
        for total in ("sum", "size"):
            rag.nodes[target][total] = rag.nodes[target][total] + rag.nodes[source][total]

    def border(rag: graph.RAG, source: int, target: int, neighbour: int) -> dict:
        sides = [rag[end][neighbour] for end in (source, target) if neighbour in rag[end]]
        count = sum(side["count"] for side in sides)
        edge = sum(side["count"] * side["edge"] for side in sides) / count
        return {"count": count, "edge": edge, "weight": price(rag.nodes[target], rag.nodes[neighbour], edge)}

    rag = graph.rag_boundary(regions.labels, regions.edges, connectivity=1)
    for region, node in rag.nodes.items():
        node.update(sum=regions.sums[region], size=regions.sizes[region])
    for one, other, link in rag.edges(data=True):
        link.update(edge=link["weight"], weight=price(rag.nodes[one], rag.nodes[other], link["weight"]))
    graph.merge_hierarchical(regions.labels, rag, np.inf, False, True, join, border)


def milliseconds(work, inputs: list) -> float:
    start = time.process_time()
    for given in inputs:
        work(given)
    return 1000 * (time.process_time() - start) / len(inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=12)
    options = parser.parse_args()
    paths = sorted(entry.path for entry in scan(options.folder) if isinstance(entry, Found))
    chosen = random.Random(0).sample(paths, min(options.count, len(paths)))
    pictures = [np.array(Image.open(options.folder / path).convert("RGB").resize(SIZE)) for path in chosen]
    starts = [lab_regions(rgb) for rgb in pictures]
    segment(pictures[0], SEGMENTER)

    with threadpool_limits(1):
        ours = milliseconds(lambda rgb: segment(rgb, SEGMENTER), pictures * 5)
        peer = milliseconds(graph_merging, starts)
    regions = np.mean([len(start.sizes) for start in starts])
    print(f"{cpu_name()}; {len(pictures)} pictures at 256×171, {regions:,.0f} starting regions on average\n")
    print("| | CPU ms a picture | times PicSOM's |\n|---|---|---|")
    print(f"| PicSOM, pixels to tree | {ours:.1f} | 1 |")
    print(f"| scikit-image, graph and merging only | {peer:.0f} | {peer / ours:.0f} |")


if __name__ == "__main__":
    main()
