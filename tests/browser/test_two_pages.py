"""Two browsers on one library act at random, while saves are slow, fail, or lose their answers."""

import asyncio
import os
import random
from collections import defaultdict

import pytest
from fastapi import Response
from playwright.sync_api import expect

from on_page import SLIP_MS, catch_up, leave_and_come_back, stored, tile, tiles
from picsom.web import create_app

SEEDS = [int(seed) for seed in os.environ.get("TEST_SEEDS", "0").split()]
STEPS = 30
SHOWN_MARKS = """() => ({
  round: +document.querySelector("[value=round] .count").textContent,
  found: +document.getElementById("found").textContent,
  marks: Object.fromEntries([...document.querySelectorAll(".tile")]
    .map(({dataset}) => [dataset.image, {yes: true, no: false}[dataset.mark] ?? null])),
})"""
SHOWN_KEYWORDS = """() => ({
  total: parseInt(document.getElementById("total").textContent),
  keywords: Object.fromEntries([...document.querySelectorAll(".tile")]
    .map((tile) => [tile.dataset.image, tile.querySelector(".keywords")?.textContent ?? ""])),
})"""


class UnreliableNetwork:
    """`fault` is what happens to writes: None, "slow", "request lost" or "answer lost"."""

    def __init__(self, app):
        self.app, self.fault = app, None

    async def __call__(self, scope, receive, send):
        fault = self.fault if scope["method"] != "GET" else None
        if fault == "slow":
            await asyncio.sleep(0.15)
        if fault == "answer lost":
            await self.app(scope, receive, lambda _: asyncio.sleep(0))
        is_lost = fault in ("request lost", "answer lost")
        await (Response(status_code=502) if is_lost else self.app)(scope, receive, send)


@pytest.fixture
def network(library):
    return UnreliableNetwork(create_app(library))


@pytest.fixture
def pages(network, visit, errors):
    first = visit(network)
    yield first, visit(network)
    errors[:] = [error for error in errors if not any(f"status of {code}" in error[0] for code in (409, 502))]


def random_steps(rng, pages, network, actions):
    """Yields who is to do what. The other page is not always up to date."""
    for _ in range(STEPS):
        page, action = rng.choice(pages), rng.choice([*actions, "reload", "back"])
        network.fault = rng.choice([None, None, None, "slow", "request lost", "answer lost"])
        if action == "reload":
            page.reload()
        elif action == "back":
            leave_and_come_back(page)
        else:
            yield page, action


@pytest.mark.parametrize("seed", SEEDS)
def test_pages_on_one_query_show_its_marks_and_never_erase_each_others(library, query, pages, network, seed):
    rng, marked_by = random.Random(seed), defaultdict(list)

    def marks():
        now = library.queries.get(query)
        return dict.fromkeys(now.rejected, False) | dict.fromkeys(now.found, True)

    def expect_stored(page):
        catch_up(page)
        now, held = library.queries.get(query), marks()
        assert page.evaluate(SHOWN_MARKS) == {
            "round": now.current.number,
            "found": len(now.found),
            "marks": {result.image: held.get(result.image) for result in now.current.results},
        }

    for page in pages:
        page.goto(f"query?id={query}")
    for page, action in random_steps(
        rng, pages, network, ["yes", "yes", "no", "look", "round", "undo", "undo"]
    ):
        shown, before = tiles(page), marks()
        chosen = rng.sample(shown, 2) if action in ("yes", "no") else []
        for image in chosen:
            tile(page, image).dispatch_event("click" if action == "yes" else "contextmenu")
        if action == "look":
            network.fault = None
            tile(page, rng.choice(shown)).dblclick()
            page.click("#close-viewer")
            page.wait_for_function("() => !location.search.includes('image=')")
        elif action == "round" and library.queries.round(query).number < 5:
            page.wait_for_timeout(SLIP_MS)
            page.click("#next-round")
        elif action == "undo":
            page.click("#undo-latest")
        stored(page)

        after = marks()
        changed = {image for image in before | after if before.get(image) != after.get(image)}
        if network.fault == "request lost":
            assert not changed
        elif action == "round":
            assert all(image in shown and image not in before and not after[image] for image in changed)
        elif action == "undo":
            assert all(marked_by[image].pop() is page for image in changed)
        else:
            assert changed <= {*chosen}
        for image in changed if action != "undo" else ():
            marked_by[image].append(page)
        for looking in rng.sample(pages, rng.choice([1, 2])):
            expect_stored(looking)


@pytest.mark.parametrize("seed", SEEDS)
def test_library_pages_show_the_stored_keywords_and_tag_only_the_selection(library, pages, network, seed):
    rng, conditions = random.Random(seed), dict(zip(pages, [None, "red"], strict=True))

    def keywords():
        return {image.id: image.keywords for image in library.images.listing(limit=1000).items}

    def expect_stored(page):
        catch_up(page)
        wanted = conditions[page]
        listed = {image: names for image, names in keywords().items() if not wanted or wanted in names}
        shown = page.evaluate(SHOWN_KEYWORDS)
        assert shown["total"] == len(listed)
        assert shown["keywords"] == {image: ", ".join(listed[image]) for image in shown["keywords"]}

    for page, wanted in conditions.items():
        page.goto(f"./?keywords={wanted}" if wanted else "./")
        tiles(page)
        page.keyboard.press("w")
    for page, action in random_steps(
        rng, pages, network, ["#add-keyword", "#remove-keyword", "#undo-latest"]
    ):
        shown, before = tiles(page), keywords()
        if action == "#undo-latest":
            page.click(action)
        else:
            for image in rng.sample(shown[:8], 3):
                tile(page, image).dispatch_event("click")
            chosen = page.eval_on_selector_all(
                ".tile[data-mark]", "all => all.map((tile) => tile.dataset.image)"
            )
            if not chosen:
                continue
            page.click(action)
            page.fill("#prompt input", rng.choice(["red", "grass"]))
            page.keyboard.press("Enter")
            expect(page.locator("#prompt form")).not_to_have_attribute("aria-busy", "true")
            if page.locator("#prompt").is_visible():
                page.locator("#prompt").get_by_role("button", name="Cancel").dispatch_event("click")
            assert {image for image, names in keywords().items() if names != before[image]} <= {*chosen}
        stored(page)
        for looking in rng.sample(pages, rng.choice([1, 2])):
            expect_stored(looking)
