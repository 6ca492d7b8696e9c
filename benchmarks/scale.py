"""Does a cost follow the library's size? Times a real server through HTTP, on each library in turn.

    python benchmarks/scale.py LIBRARY...

The libraries need keywords and words; benchmarks/synthetic.py makes large ones. Each gains some pictures,
which are then forgotten, and queries, which are deleted. Times are medians in milliseconds, of requests that
all differ. Read each library's files once before, so that they are in the page cache.
Memory is read from /proc, so this needs Linux.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from PIL import Image

from picsom import Library

PICSOM = str(Path(sys.executable).with_name("picsom"))
QUERIES, ROUNDS, TRIES = 12, 5, 9
ADDED, BUSY = 4, 400


class Server:
    def __init__(self, http: httpx.Client, process: int | str = "self") -> None:
        self.http, self._process = http, process

    def get(self, path: str, **parameters: Any) -> Any:
        return self.http.get(path, params=parameters).raise_for_status().json()

    def post(self, path: str, **body: Any) -> Any:
        return self.http.post(path, json=body).raise_for_status().json()

    def wait_for(self, condition: Callable[[Any], bool]) -> None:
        while not condition(self.get("/status")):
            time.sleep(0.02)

    def megabytes(self) -> float:
        """Its own memory. Mapped files are in the page cache, which the system takes back when it must."""
        status = Path(f"/proc/{self._process}/status").read_text()
        return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) / 1000


@contextmanager
def serving(library: Path, *arguments: object) -> Iterator[Server]:
    command = [PICSOM, "serve", *map(str, arguments), "--library", str(library), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            url = next(found[0] for line in process.stdout or () if (found := re.search(r"http://\S+", line)))
            with httpx.Client(base_url=f"{url}api/v1", timeout=300, trust_env=False) as http:
                server = Server(http, process.pid)
                server.wait_for(lambda status: status["ready"])
                yield server
        finally:
            process.terminate()
            process.communicate()


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def median_of(work: Callable[[Any], object], cases: Iterable[Any]) -> float:
    return float(np.median([milliseconds(lambda case=case: work(case)) for case in cases]))


def round_times(server: Server, keywords: list[str], method: str) -> list[float]:
    """A picture is relevant if it has the query's keyword."""
    times = []
    for keyword in keywords:
        example = server.get("/images", keywords=keyword, limit=1)["items"][0]["id"]
        answer = server.post("/queries", examples=[{"image": example}], method=method)
        for _ in range(ROUNDS):
            marks: dict[str, list[str]] = {"relevant": [], "nonrelevant": []}
            for result in answer["results"]:
                has_it = keyword in server.get(f"/images/{result['image']}")["keywords"]
                marks["relevant" if has_it else "nonrelevant"].append(result["image"])
            began = time.perf_counter()
            answer = server.post(f"/queries/{answer['id']}/rounds", **marks)
            times.append(1000 * (time.perf_counter() - began))
        server.http.delete(f"/queries/{answer['id']}")
    return times


def first_rounds(server: Server, keywords: list[str], total: int) -> dict[str, float]:
    """Neither the words nor the boxes have been met before."""
    chance = random.Random()
    images = [server.get("/images", limit=1, offset=chance.randrange(total))["items"][0] for _ in keywords]

    def start(**body: Any) -> float:
        began = time.perf_counter()
        query = server.post("/queries", **body)["id"]
        took = 1000 * (time.perf_counter() - began)
        server.http.delete(f"/queries/{query}")
        return took

    boxes = [start(examples=[{"image": image["id"], "box": [0.2, 0.2, 0.7, 0.7]}]) for image in images]
    words = [start(words=f"{keyword} {chance.randrange(10**6)}") for keyword in keywords]
    return {
        "first round from a box": float(np.median(boxes)),
        "first round from words": float(np.median(words)),
        "first round from words, the slowest": max(words),
    }


def rounds_while_indexing(server: Server, keywords: list[str], folder: Path) -> float:
    """Only rounds that end before the indexing does are counted."""
    for number in range(BUSY):
        save_picture(folder / f"busy-{number}.jpg")
    server.wait_for(lambda status: (status["progress"] or {}).get("total", 0) and status["progress"]["done"])
    times = []
    for keyword in keywords:
        latest = round_times(server, [keyword], "refined")
        if server.get("/status")["progress"]:
            times += latest
    server.wait_for(lambda status: not status["progress"])
    return float(np.median(times))


def browsing(server: Server, keywords: list[str], total: int) -> dict[str, float]:
    chance, tries = random.Random(0), range(TRIES)
    paths = [server.get("/images", limit=1, offset=chance.randrange(total))["items"][0] for _ in tries]
    albums = [image["paths"][0].rpartition("/")[0] for image in paths]
    days = [(image["taken"] or "2000-01-01")[:10] for image in paths]
    space = next(each for each in server.get("/maps")["items"] if each["kind"] == "segments")
    bottom, side = f"/maps/{space['space']}/{len(space['sides']) - 1}", space["sides"][-1]

    def grid(**parameters: Any) -> object:
        return server.get("/images", limit=100, **parameters)

    def tag(image: Any) -> None:
        edit = server.post("/keywords/add", keyword=keywords[0], images=[image["id"]])
        server.get("/keywords", limit=1000)
        server.http.delete(f"/keywords/edits/{edit['id']}")

    def tile(_: object) -> object:
        return server.get(f"{bottom}/cells", x=chance.randrange(side - 16), y=chance.randrange(side - 16))

    return {
        "grid, first pages": median_of(lambda page: grid(offset=100 * page), tries),
        "grid, a jump to anywhere": median_of(lambda _: grid(offset=chance.randrange(total)), tries),
        "filter by subfolder": median_of(lambda album: grid(under=album), albums),
        "filter by day": median_of(lambda day: grid(taken_from=day, taken_to=day), days),
        "filter by keyword": median_of(lambda keyword: grid(keywords=keyword), keywords),
        "filter without a keyword": median_of(lambda keyword: grid(without=keyword), keywords[:3]),
        "add a keyword, list all, undo": median_of(tag, paths),
        "filter by text": median_of(lambda image: grid(text=Path(image["paths"][0]).stem), paths),
        "review queue": median_of(lambda _: server.get("/review", limit=20), tries),
        "map tile of 16×16": median_of(tile, tries),
        "heat of a keyword": median_of(
            lambda keyword: server.get(f"{bottom}/heat", keyword=keyword), keywords
        ),
    }


def adding(server: Server, folder: Path) -> float:
    """From saving a file to its being searchable, the wait for further changes included."""

    def add(number: int) -> None:
        before = server.get("/status")["images"]
        save_picture(folder / f"{number}.jpg")
        server.wait_for(lambda status: status["images"] > before and not status["progress"])

    return median_of(add, range(1, ADDED))


def save_picture(path: Path) -> None:
    Image.fromarray(np.random.default_rng().integers(256, size=(6, 8, 3), dtype=np.uint8)).resize(
        (400, 300)
    ).save(path)


def measure(library: Path) -> dict[str, float]:
    derived = [path for path in (library / "derived").rglob("*") if path.is_file()]
    stored = sum(path.stat().st_size for path in derived if path.name != "thumbnails")
    starts = []
    for _ in range(3):
        began = time.perf_counter()
        with serving(library):
            starts.append(time.perf_counter() - began)
    figures = {"start-up": 1000 * min(starts)}
    with tempfile.TemporaryDirectory() as scratch:
        save_picture(Path(scratch, "0.jpg"))
        with serving(library, scratch) as server:
            server.wait_for(lambda status: not status["progress"])
            total = server.get("/status")["images"]
            figures["first list of keywords"] = milliseconds(lambda: server.get("/keywords"))
            # From the commonest to those of a few pictures in a thousand.
            keywords = [each["name"] for each in server.get("/keywords", limit=10 * QUERIES)["items"]][::10]
            for method in ("refined", "picsom"):
                times = round_times(server, keywords, method)
                figures[f"round, {method}"] = float(np.median(times))
                figures[f"round, {method}, 95th percentile"] = float(np.percentile(times, 95))
            figures |= first_rounds(server, keywords, total)
            for name in ("focus, first time", "focus, again"):
                figures[name] = median_of(lambda name: server.get("/focus", keyword=name, limit=60), keywords)
            figures |= browsing(server, keywords, total)
            figures["add one picture"] = adding(server, Path(scratch))
            figures["round while indexing"] = rounds_while_indexing(server, keywords, Path(scratch))
            figures["server's memory, MB"] = server.megabytes()
        with Library(library) as opened:
            opened.remove_folder(scratch)
    return {"pictures": round(total, -2), **figures, "derived bytes a picture": stored / total}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("libraries", nargs="+", type=Path)
    columns = [measure(library) for library in parser.parse_args().libraries]
    for name in columns[0]:
        values = " | ".join(f"{column[name]:,.0f}" for column in columns)
        print(f"| {name} | {values} | {columns[-1][name] / columns[0][name]:.1f}× |")


if __name__ == "__main__":
    main()
