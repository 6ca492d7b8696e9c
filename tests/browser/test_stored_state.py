"""Pages show what is stored: after failures, Back, and changes made elsewhere."""

import re

import pytest
from fastapi import Response
from playwright.sync_api import expect

from on_page import PHONE, catch_up, leave_and_come_back, marked, round_shown, stored, tile, tiles
from picsom.library import Filter, Mark, QueryOptions
from picsom.web import create_app


def tag(page, button, keyword):
    page.click(button)
    page.fill("#prompt input", keyword)
    page.keyboard.press("Enter")
    expect(page.locator("#prompt")).to_be_hidden()


def test_failed_mark_leaves_the_stored_ones_on_show_and_a_stopped_server_shows(library, query, visit, errors):
    app, is_up = create_app(library), [True]

    async def restarting(scope, receive, send):
        await (app if is_up[0] else Response(status_code=502))(scope, receive, send)

    page = visit(restarting)
    page.goto(f"query?id={query}")
    shown = tiles(page)
    for image in shown[:8]:
        tile(page, image).click()
    stored(page)
    is_up[0] = False
    tile(page, shown[8]).click()
    expect(page.locator("#toast .error")).to_be_visible()
    expect(page.locator("#unreachable")).to_be_visible()
    expect(marked(page)).to_have_count(8)

    is_up[0] = True
    expect(page.locator("#unreachable")).to_be_hidden()
    page.click("#show-likely")
    expect(page.locator("#accept")).to_be_visible()
    assert library.queries.get(query).found[1:] == shown[:8]
    errors[:] = [error for error in errors if "502" not in error[0]]


def test_undo_after_a_reload_takes_back_the_latest_mark_even_in_the_viewer(page, library, query):
    page.goto(f"query?id={query}")
    first, second, *_ = tiles(page)
    for image, button in [(first, "right"), (second, "left"), (first, "left")]:
        tile(page, image).click(button=button)
    tile(page, second).locator(".open").dispatch_event("click")
    stored(page)
    page.reload()
    expect(page.locator("#say-yes")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("z")
    expect(tile(page, first)).to_have_attribute("data-mark", "no")
    assert library.queries.get(query).found[1:] == [second]

    page.get_by_label("Add a keyword").fill("oops")
    page.keyboard.press("Enter")
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone: Added")


def test_double_click_keeps_a_no_and_a_box(page, library, query):
    no, boxed, *_ = (result.image for result in library.queries.round(query).results)
    library.queries.mark(query, [Mark(no, False), Mark(boxed, True, (0.1, 0.1, 0.5, 0.5))])
    before = library.queries.get(query).marks
    page.goto(f"query?id={query}")
    for image in (no, boxed):
        tile(page, image).dblclick()
        page.click("#close-viewer")
        stored(page)
    assert library.queries.get(query).marks == before


def test_message_undoes_its_own_change_and_what_left_the_view_is_not_selected(page, library, having):
    page.goto("./?keywords=red")
    shown = tiles(page)
    for image in shown[:10]:
        tile(page, image).click()
    tag(page, "#remove-keyword", "red")
    expect(page.locator("h1")).to_have_text("20 pictures")
    for image in shown[10:12]:
        tile(page, image).click()
    tag(page, "#add-keyword", "oops")
    assert having("oops") == {*shown[10:12]}

    library.keywords.add("later", shown[:1])
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone: Added")
    assert (having("oops"), having("later")) == (set(), {shown[0]})


def test_back_shows_what_has_changed_meanwhile(page, library, query):
    page.goto("queries")
    expect(page.locator("#cards")).to_contain_text("Like red-0.png")
    leave_and_come_back(page, lambda: library.queries.change(query, name="Red things"))
    expect(page.locator("#cards")).to_contain_text("Red things")
    page.get_by_role("button", name="Delete Red things").click()
    expect(page.locator("#empty")).to_contain_text("No queries yet")
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator("#cards")).to_contain_text("Red things")


def test_back_after_logging_out_shows_no_pictures(library, visit, errors):
    library.settings = library.settings.read(password="secret")
    page = visit(create_app(library))
    page.goto("./")
    page.fill("#password", "secret")
    page.keyboard.press("Enter")
    thumbnail = f"api/v1/images/{tiles(page)[0]}/thumbnail"
    page.get_by_role("link", name="Queries").click()
    page.click("#open-main-menu")
    page.get_by_role("button", name="Log out").click()
    expect(page.locator("#password")).to_be_visible()
    assert page.evaluate("(address) => fetch(address).then(({status}) => status)", thumbnail) == 401
    for _ in range(2):
        page.go_back(wait_until="commit")
        expect(page.locator("#password")).to_be_visible()
    errors[:] = [error for error in errors if "401" not in error[0]]


def test_pictures_that_were_never_on_a_phones_screen_do_not_count_as_no(library, visit):
    first = library.queries.start([library.example("grass/red-0.png")], QueryOptions(page_size=60))
    page = visit(create_app(library), **PHONE)
    page.goto(f"query?id={first.query}")
    expect(page.locator("#instruction")).to_contain_text("will count as no")
    expect(page.locator("#instruction")).to_be_in_viewport()
    page.get_by_role("button", name=re.compile(r"Show \d+ more")).tap()
    expect(tile(page, first.results[25].image)).to_be_in_viewport()
    page.tap("#handle")
    page.tap("#doubtful")
    expect(tile(page, round_shown(page, 2)[0])).to_be_in_viewport()
    expect(page.locator("#doubtful")).not_to_be_in_viewport()
    rejected, listed = library.queries.get(first.query).rejected, [result.image for result in first.results]
    assert 5 < len(rejected) < 45
    assert {*rejected} <= {*listed[:45]}


def test_saving_again_offers_to_take_off_what_was_taken_out(page, library, query, having):
    page.goto(f"query?id={query}")
    shown = tiles(page)
    for round_of_saving, clicked in enumerate([shown[:3], shown[:1]]):
        for image in clicked:
            tile(page, image).click()
        page.click("#save")
        page.fill("#saving [name=keyword]", "ball")
        expect(page.locator("#taken-out")).to_be_visible(visible=bool(round_of_saving))
        page.keyboard.press("Enter")
        expect(page.locator("#saving")).to_be_hidden()
    assert having("ball") == {*library.queries.get(query).found}
    assert shown[0] not in having("ball")


@pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
def test_map_keeps_its_place_and_follows_the_library(library, visit, phone):
    page = visit(create_app(library), **(PHONE if phone else {}))
    page.goto("map?keywords=red")
    expect(page.locator("#level")).to_contain_text("Level")
    for _ in range(3):
        page.click("#map-out")
    expect(page.locator("#level")).to_contain_text("Level 1 of")
    space = library.maps.listing()[0].space
    cell = max(library.maps.cells(space, 0, narrow=Filter(keywords=("red",))), key=lambda cell: cell.count)
    page.goto(f"map?keywords=red&place=0_{cell.x}_{cell.y}")
    expect(page.locator("#place")).to_have_text(f"{cell.count} pictures here")
    expect(tile(page, tiles(page)[0])).to_be_in_viewport()
    library.keywords.remove("red", tiles(page)[:1])
    catch_up(page)
    expect(page.locator("#place")).to_contain_text(f"{cell.count - 1} picture")
    page.goto("map?keywords=red&without=red")
    expect(page.locator("#empty")).to_contain_text("No picture meets")
