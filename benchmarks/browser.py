"""How long from submitting a round to its painted thumbnails? Timed in Chromium, beside a static page.

    python benchmarks/browser.py LIBRARY

The library needs keywords: a picture is marked if it has the query's. The queries are deleted afterwards.
The static page holds the same thumbnails and nothing else, and uvicorn sends it from memory over open
connections. The open static page is a harder peer: it only swaps its thumbnails, with no navigation.
Every clock stops after the first frame that is drawn with every thumbnail decoded.
"""

import argparse
import shutil
import socket
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Thread

import numpy as np
import uvicorn
from playwright.sync_api import Browser, sync_playwright
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from machine import cpu_name
from scale import Server, serving

QUERIES, ROUNDS = 5, 4
PAUSES_MS = {"PicSOM, submitted 0.5 s after the last mark": 500, "PicSOM, marked and submitted at once": 0}
LOOKING_MS = 500
PEERS = ("static page", "open static page")

PAINTED = """async (pictures) => {
  await Promise.all([...pictures].map((picture) => picture.decode()));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now();
}"""
STATIC_PAGE = "<!doctype html><link rel=icon href=data:,>{}<script>painted = ({})(document.images)</script>"
ROUND = f"""async ([wanted, pause]) => {{
  for (const image of wanted) document.querySelector(`[data-image="${{image}}"]`).click();
  await new Promise((done) => setTimeout(done, pause));
  const sheet = document.querySelector(".sheet-of-tiles");
  const shown = new Promise((done) => new MutationObserver(done).observe(sheet, {{ childList: true }}));
  const began = performance.now();
  document.getElementById("next-round").click();
  await shown;
  return (await ({PAINTED})(sheet.querySelectorAll(".tile > :first-child"))) - began;
}}"""
REPLACE = f"""async (tags) => {{
  const began = performance.now();
  document.body.innerHTML = tags;
  return (await ({PAINTED})(document.images)) - began;
}}"""
SHOWN = "tiles => tiles.map((tile) => tile.dataset.image)"


@contextmanager
def static_site(files: dict[str, Response]) -> Iterator[str]:
    async def send_file(scope: Scope, receive: Receive, send: Send) -> None:
        await files[scope["path"]](scope, receive, send)

    server = uvicorn.Server(
        uvicorn.Config(send_file, log_level="error", lifespan="off", timeout_keep_alive=60)
    )
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        Thread(target=server.run, args=([listening],), daemon=True).start()
        yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        server.should_exit = True


def time_rounds(
    browser: Browser, server: Server, keyword: str, pause: int
) -> Iterator[tuple[float, list[str]]]:
    """Each round's time and images, in a browser whose cache starts empty."""
    example = server.get("/images", keywords=keyword, limit=1)["items"][0]["id"]
    query = server.post("/queries", examples=[{"image": example}])["id"]
    with browser.new_page() as page:
        page.goto(str(server.http.base_url.join(f"../../query?id={query}")))
        page.locator(".tile").first.wait_for()
        for _ in range(ROUNDS):
            page.wait_for_timeout(LOOKING_MS)
            shown = page.eval_on_selector_all(".tile", SHOWN)
            wanted = [image for image in shown if keyword in server.get(f"/images/{image}")["keywords"]]
            yield page.evaluate(ROUND, [wanted, pause]), page.eval_on_selector_all(".tile", SHOWN)
    server.http.delete(f"/queries/{query}")


def time_static(browser: Browser, server: Server, rounds: list[list[str]]) -> Iterator[tuple[float, float]]:
    """The time of a page from the start of its navigation, and that of new thumbnails in the open page."""
    files: dict[str, Response] = {}
    names = (f"/{number}" for number in count())

    def publish(content: bytes | str, media_type: str) -> str:
        files[name := next(names)] = Response(content, media_type=media_type)
        return name

    def tags(jpegs: list[bytes]) -> str:
        return "".join(f"<img src={publish(jpeg, 'image/jpeg')} height=160>" for jpeg in jpegs)

    with static_site(files) as address, browser.new_page() as page:
        for images in rounds:
            jpegs = [server.http.get(f"/images/{image}/thumbnail").content for image in images]
            page.goto(address + publish(STATIC_PAGE.format(tags(jpegs), PAINTED), "text/html"))
            whole = page.evaluate("painted")
            page.wait_for_timeout(LOOKING_MS / 2)
            yield whole, page.evaluate(REPLACE, tags(jpegs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    times: dict[str, list[float]] = defaultdict(list)
    with serving(parser.parse_args().library) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        keywords = [keyword["name"] for keyword in server.get("/keywords", limit=QUERIES + 1)["items"]]
        list(time_rounds(browser, server, keywords.pop(), 0))  # loads the kernels
        for keyword in keywords:
            for name, pause in PAUSES_MS.items():
                taken, rounds = zip(*time_rounds(browser, server, keyword, pause), strict=True)
                times[name] += taken
            # The first page also opens the connections.
            _, *static = time_static(browser, server, [rounds[0], *rounds])
            for peer, taken in zip(PEERS, zip(*static, strict=True), strict=True):
                times[peer] += taken
        images = server.get("/status")["images"]

    print(f"{images:,} pictures, {len(times['static page'])} rounds of 20, {cpu_name()}\n")
    print(
        "| | median, ms | 95th percentile, ms | × static page | × open static page |\n|---|---|---|---|---|"
    )
    for name, taken in times.items():
        ratios = " | ".join(f"{np.median(taken) / np.median(times[peer]):.2f}" for peer in PEERS)
        print(f"| {name} | {np.median(taken):.0f} | {np.percentile(taken, 95):.0f} | {ratios} |")


if __name__ == "__main__":
    main()
