from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx

from painted import paint
from picsom.indexing import progress
from picsom.web import create_app
from serving import served

CLIENTS, ROUNDS = 20, 3


def test_twenty_clients_lose_no_mark_while_maps_are_trained_again(library, tmp_path, monkeypatch):
    def search(example):
        answer = api.post("queries", json={"examples": [{"image": example}], "page_size": 6})
        marks, shown = {example: True}, [example]
        for _ in range(ROUNDS):
            query, results = answer.raise_for_status().json()["id"], answer.json()["results"]
            ids = [result["image"] for result in results]
            api.get(f"images/{ids[0]}/thumbnail").raise_for_status()
            answer = api.post(f"queries/{query}/rounds", json={"relevant": ids[:2], "nonrelevant": ids[2:]})
            marks |= {image: image in ids[:2] for image in ids}
            shown += ids
        answer.raise_for_status()
        assert len(shown) == len(set(shown)) == 1 + 6 * ROUNDS
        return query, marks

    monkeypatch.setattr(progress, "STEP_IMAGES", 4)
    (tmp_path / "more").mkdir()
    examples, seeds = [image.id for image in library.images.listing(limit=CLIENTS).items], count(1000)
    with (
        served(create_app(library)) as address,
        httpx.Client(base_url=f"{address}api/v1/", timeout=120, trust_env=False) as api,
        ThreadPoolExecutor(CLIENTS) as clients,
    ):
        searches = [clients.submit(search, example) for example in examples]
        while not all(each.done() for each in searches):
            for _, seed in zip(range(16), seeds, strict=False):
                paint(seed=seed).save(tmp_path / "more" / f"{seed}.png")
            assert library.index(tmp_path / "more").described == 16
    for query, marks in (each.result() for each in searches):
        assert {mark.image: mark.relevant for mark in library.queries.get(query).marks} == marks
