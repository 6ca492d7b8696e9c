"""How long does a round take over HTTP, and how much of that is not ranking?

    python benchmarks/rounds.py LIBRARY

The library needs keywords. The server runs in this process, so that its rankers can be timed too.
"""

import argparse
import time
from pathlib import Path
from threading import Thread

import httpx
import numpy as np
import uvicorn

from machine import cpu_name
from picsom import Library
from picsom.relevance.feedback import Feedback, Ranker, Ranking, Request
from picsom.relevance.index import Index
from picsom.relevance.rounds import METHODS
from picsom.web import create_app
from scale import Server, round_times

QUERIES = 40


def timed(rank: Ranker, times: list[float]) -> Ranker:
    def timed_rank(index: Index, feedback: Feedback, request: Request) -> Ranking:
        began = time.perf_counter()
        ranking = rank(index, feedback, request)
        if len(feedback.relevant) + len(feedback.nonrelevant) > 1:  # a query's start is not a round
            times.append(1000 * (time.perf_counter() - began))
        return ranking

    return timed_rank


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    with Library(parser.parse_args().library) as library:
        web = uvicorn.Server(uvicorn.Config(create_app(library), port=0, log_level="error"))
        Thread(target=web.run, daemon=True).start()
        while not web.started:
            time.sleep(0.05)
        port = web.servers[0].sockets[0].getsockname()[1]
        server = Server(httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", trust_env=False))
        keywords = [keyword.name for keyword in library.keywords.listing(3 * QUERIES).items[::3]]
        print(f"{library.status().images:,} pictures, {cpu_name()}\n")
        print("| method | median, ms | 95th percentile, ms | not ranking |\n|---|---|---|---|")
        for method, rank in list(METHODS.items()):
            ranking: list[float] = []
            METHODS[method] = timed(rank, ranking)
            whole = round_times(server, keywords, method)
            median, slow = np.percentile(whole, [50, 95])
            print(f"| {method} | {median:.0f} | {slow:.0f} | {1 - sum(ranking) / sum(whole):.0%} |")


if __name__ == "__main__":
    main()
