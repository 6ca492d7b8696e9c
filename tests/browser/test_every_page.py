"""What holds on all the pages: accessibility, phone width, a sub-path, and the states without pictures."""

import re
from dataclasses import replace

from axe_playwright_python.sync_playwright import Axe
from fastapi import Response
from playwright.sync_api import expect

from on_page import PHONE, tiles
from painted import paint_folder
from picsom import Library
from picsom.library import Page, Progress
from picsom.web import create_app
from picsom.web.pages import PAGES

STICKING_OUT = """() => [...document.querySelectorAll("button, a, input, select, h1, td, .tile")]
  .filter((node) => node.checkVisibility() && node.getBoundingClientRect().right > innerWidth)
  .map((node) => node.outerHTML.slice(0, 80))"""


def tour(page, query):
    """Open every page, and each kind of dialog. Yields a name for each once it has been filled."""
    stops = [
        ("./", ".tile", {"Space": "#selection", "f": "#narrowing", "e": "#export", "Enter": "#tree li"}),
        (f"query?id={query}", ".tile", {"k": "#saving", "3": "#accept"}),
        ("queries", "#cards a", {}),
        ("keywords", "#terms a", {"n": "#prompt"}),
        ("history", "#summary:has-text('change')", {}),
        ("keyword?name=red", ".tile canvas", {"4": "#surfaces canvas"}),
        ("review", ".tile, #empty h2", {}),
        ("map", "#level:not(:empty)", {"ArrowRight": "#place:has-text('here')"}),
        ("folders", "#folders tr", {}),
        ("problems", "h1:has-text('Every')", {}),
        ("docs", "details", {}),
    ]
    assert {"/" + address.partition("?")[0].strip("./") for address, _, _ in stops} == set(PAGES)
    for address, filled, keys in stops:
        page.goto(address)
        page.locator(filled).first.wait_for()
        yield address
        for key, opened in keys.items():
            page.keyboard.press(key)
            if key == "Enter":
                page.click("#show-segments")
            page.locator(opened).first.wait_for()
            yield f"{address}, after {key}"
            if page.locator("dialog[open]").count():
                page.keyboard.press("Escape")
                # Closing the viewer goes back in the history, which would abort the next navigation.
                expect(page).not_to_have_url(re.compile("image="))


def serious_faults(page, **options):
    result = Axe().run(page, options={"resultTypes": ["violations"], **options})
    return [
        (fault["id"], fault["nodes"][0]["html"])
        for fault in result.response["violations"]
        if fault["impact"] in ("serious", "critical")
    ]


def test_axe_finds_nothing_serious_in_either_theme(page, query):
    for stop in tour(page, query):
        page.emulate_media(color_scheme="light")
        assert serious_faults(page) == [], stop
        page.emulate_media(color_scheme="dark")
        assert serious_faults(page, runOnly=["color-contrast", "link-in-text-block"]) == [], stop


def behind_proxy(app):
    """Pass on what lies below /photos/, without that prefix."""

    async def proxy(scope, receive, send):
        target = app if scope["path"].startswith("/photos/") else Response(status_code=404)
        await target(scope | {"path": scope["path"].removeprefix("/photos")}, receive, send)

    return proxy


def test_pages_fit_a_phone_under_a_proxys_sub_path(library, query, visit):
    page = visit(behind_proxy(create_app(library)), "photos/", **PHONE)
    for stop in tour(page, query):
        assert page.evaluate(STICKING_OUT) == [], stop


def test_chosen_theme_outlives_the_page(page):
    page.goto("folders")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.keyboard.press("t")
    page.goto("problems")
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_empty_library_says_what_to_do_shows_progress_and_fills_by_itself(visit, tmp_path, monkeypatch):
    folder = paint_folder(tmp_path / "photos", each=1)
    (folder / "<b>notes.jpg").write_text("not a picture")
    with Library(tmp_path / "library", workers=0) as library:
        page = visit(create_app(library))
        page.goto("./")
        expect(page.locator("#empty")).to_contain_text("picsom index FOLDER")
        with monkeypatch.context() as patch:
            busy = replace(library.status(), progress=Progress("Reading pictures", 1200, 5000, 190))
            patch.setattr(library, "status", lambda: busy)
            expect(page.locator("#empty")).to_contain_text("Reading pictures · 1,200 of 5,000 · 3 min left")
        library.index(folder, profile="minimal")
        expect(page.locator(".tile")).to_have_count(12)
        page.get_by_role("link", name="1 file not read").click()
        expect(page.locator("#problems")).to_contain_text("<b>notes.jpg")


def test_words_state_their_download_its_progress_and_why_they_are_missing(page, library, monkeypatch):
    plans, status = [], library.status()
    monkeypatch.setattr(library, "in_background", plans.append)
    page.goto("./")
    page.fill("#start input", "a boat")
    page.get_by_role("option", name="See why").click()
    expect(page.locator("#words")).to_contain_text("1.5 GB")
    with page.expect_response("**/words"):
        page.get_by_role("button", name="Download").click()
    assert [plan.words for plan in plans] == [True]

    progress = Progress("Downloading", 300_000_000, 1_500_000_000, 120, unit="bytes")
    monkeypatch.setattr(library, "status", lambda: replace(status, progress=progress))
    expect(page.locator("#activity")).to_have_text("Downloading · 300 MB of 1,500 MB · 2 min left")
    monkeypatch.setattr(library, "status", lambda: replace(status, words_error="The disk is full."))
    expect(page.locator("#words-error")).to_have_text("The disk is full.")
    expect(page.get_by_role("button", name="Try again")).to_be_enabled()


def test_what_is_gone_says_so(page, errors):
    for address in ("query?id=nowhere", "keyword?name=nowhere"):
        page.goto(address)
        expect(page.locator("#empty")).to_contain_text("nowhere")
        assert "404" in errors.pop()[0]


def test_login_leads_to_a_read_only_library_without_editing_controls(library, query, visit, errors):
    library.settings = library.settings.read(password="kesäinen järvi", read_only=True)
    page = visit(create_app(library))
    page.goto("keyword?name=red")
    assert "401" in errors.pop()[0]
    assert serious_faults(page) == []
    page.fill("#password", "kesäinen järvi")
    page.keyboard.press("Enter")
    tiles(page)
    page.keyboard.press("y")
    assert page.locator("#rename, #delete, #tag, .tile[data-mark]").filter(visible=True).count() == 0
    page.keyboard.press("m")
    page.locator("#next-round").click()
    expect(page.locator("[value=round] .count")).to_have_text("2")
    page.keyboard.press("z")
    expect(page.locator("[value=round] .count")).to_have_text("1")

    page.goto(f"query?id={query}")
    expect(page.locator("#instruction")).to_contain_text("the owner’s")
    offered = page.locator("main button").filter(visible=True).all_inner_texts()
    assert [text.split()[0] for text in offered] == ["Round", "Found", "Likely", "What", "Export"]


def test_grid_holds_few_elements_however_long_it_is(page, library, monkeypatch):
    total, (image,) = 100_000, library.images.listing(limit=1).items
    monkeypatch.setattr(library.images, "listing", lambda *asked: Page(total, [image] * asked[2]))
    page.goto("./")
    tiles(page)
    for share in (0.3, 0.6, 1):
        page.locator("#grid").evaluate("(grid, share) => grid.scrollTo(0, share * grid.scrollHeight)", share)
        page.wait_for_function(
            "least => [...document.querySelectorAll('.tile')].some((tile) => tile.dataset.index > least)",
            arg=(share - 0.05) * total,
        )
        assert 20 < page.locator(".tile").count() < 150
    page.keyboard.press("End")
    expect(page.locator(f".tile[aria-posinset='{total}']")).to_be_in_viewport()
