import re

import numpy as np
import pytest
from playwright.sync_api import expect

from on_page import drag, marked, stored, tile, tiles
from painted import SIZE, thing_box
from picsom.files.shapes import union
from picsom.library import Stroke
from picsom.web import create_app

AROUND_THING = np.add(thing_box(0), [-0.02, -0.02, 0.02, 0.02])
IN_THING = AROUND_THING.reshape(2, 2).mean(0)
ALONG_TOP = (0.85, 0.04, 0.97, 0.04)


@pytest.fixture
def image(library):
    return library.images.at("grass/red-0.png").id


@pytest.fixture
def outline(library, image):
    """The stored outline's state, and its pixels."""

    def read():
        found = library.outlines.of("red", image)
        return found.state, union([instance.shape for instance in found.objects], SIZE)

    return read


def open_in_grid(page, address):
    """The viewer starts afresh once the grid behind it has loaded."""
    page.goto(address)
    expect(page.locator("#position")).to_contain_text("/ 30")


def says(page, words):
    expect(page.locator("#outline-state")).to_have_text(re.compile(words))


def click_at(page, point):
    room = page.locator("#frame").bounding_box()
    page.mouse.click(room["x"] + point[0] * room["width"], room["y"] + point[1] * room["height"])


def at(pixels, point):
    return pixels[int(point[1] * SIZE[1]), int(point[0] * SIZE[0])]


def test_outline_is_mended_with_each_tool_and_undone_after_a_reload(page, image, outline):
    open_in_grid(page, f"keyword?name=red&image={image}")
    says(page, "guess · 1 object")
    page.keyboard.press("x")
    click_at(page, IN_THING)
    says(page, "Mended.* nothing here")

    page.keyboard.press("o")
    room = page.locator("#frame").bounding_box()
    corners = AROUND_THING.reshape(2, 2) * [room["width"], room["height"]] + [room["x"], room["y"]]
    page.mouse.move(*corners[0])
    page.mouse.down()
    page.mouse.move(*corners[1], steps=4)
    expect(page.locator("#preview path")).to_have_count(1)
    assert not outline()[1].any()
    page.mouse.up()
    says(page, "1 object")
    assert at(outline()[1], IN_THING)

    page.keyboard.press("b")
    drag(page, page.locator("#frame"), ALONG_TOP)
    says(page, "2 objects")
    page.keyboard.press("e")
    click_at(page, IN_THING)
    stored(page)
    assert (at(outline()[1], ALONG_TOP[2:]), at(outline()[1], IN_THING)) == (True, False)

    page.reload()
    expect(page.locator("#position")).to_contain_text("/ 30")
    page.keyboard.press("z")
    expect(page.locator("#toast")).to_contain_text("Undone")
    page.keyboard.press("z")
    says(page, "1 object")
    assert at(outline()[1], IN_THING)
    page.click("#start-again")
    says(page, "guess")


def test_pictures_are_checked_from_the_keyboard_and_undo_leads_back(page, library):
    page.goto("keyword?name=red&view=check")
    first, second, third = tiles(page)[:3]
    expect(page.locator("#grid")).to_be_focused()
    page.keyboard.press("Enter")
    says(page, "guess")
    for key, place in ("y", 2), ("n", 3), ("z", 2):
        page.keyboard.press(key)
        expect(page.locator("#position")).to_have_text(f"{place} / 30")
        says(page, "guess")
    page.keyboard.press("Escape")
    expect(page.locator("[value=check] .count")).to_have_text("29")
    expect(tile(page, first)).to_have_count(0)
    assert [library.outlines.of("red", one).state for one in (first, second, third)] == [
        "approved",
        "guessed",
        "guessed",
    ]


def test_keyboard_paints_and_draws_a_box(page, library, image, outline):
    library.outlines.paint("red", image, Stroke([(0.5, 0.5)], 1, erase=True))
    open_in_grid(page, f"keyword?name=red&image={image}")
    says(page, "nothing here")
    for key in "b", "Enter", "Shift+ArrowUp":
        page.keyboard.press(key)
    says(page, "1 object")
    assert (at(outline()[1], (0.5, 0.49)), outline()[1].mean() < 0.01) == (True, True)
    with page.expect_response("**/outlines/draw") as drawing:
        for key in "o", "Enter", "ArrowLeft", *["Shift+ArrowRight"] * 4, "Shift+ArrowDown", "Enter":
            page.keyboard.press(key)
    assert drawing.value.request.post_data_json["prompt"] == pytest.approx([0.275, 0.3, 0.775, 0.725])


def test_failed_save_leaves_the_stored_outline_on_show(page, image, outline, errors):
    open_in_grid(page, f"keyword?name=red&image={image}")
    says(page, "guess · 1 object")
    page.route(re.compile("outlines/(paint|approve)"), lambda route: route.abort())
    page.keyboard.press("b")
    drag(page, page.locator("#frame"), ALONG_TOP)
    expect(page.locator("#toast")).to_contain_text("does not answer")
    expect(page.locator("#stroke")).not_to_have_attribute("d", re.compile("."))
    page.keyboard.press("y")
    stored(page)
    says(page, "guess · 1 object")
    assert (image in page.url, outline()[0]) == (True, "guessed")
    errors[:] = [error for error in errors if "ERR_FAILED" not in str(error)]


def test_edit_from_elsewhere_appears_and_double_click_changes_nothing(page, library, image):
    page.goto("keyword?name=red&keywords=grass")
    before = library.history.listing().total
    tile(page, image).dblclick(delay=100)
    says(page, "guess")
    stored(page)
    assert library.history.listing().total == before
    library.outlines.rule_out("red", image)
    says(page, "Approved · nothing here")


def test_grid_shows_final_outlines_and_approves_them_until_they_are_cleared(page, library):
    page.goto("keyword?name=red&keywords=grass")
    expect(page.locator(".tile canvas")).to_have_count(10)
    expect(page.locator("#grid")).to_be_focused()
    page.keyboard.press("y")
    page.keyboard.press("y")
    expect(page.locator("[value=check] .count")).to_have_text("8")
    expect(marked(page)).to_have_count(2)
    page.click("#open-menu")
    page.click("#clear-corrections")
    expect(marked(page)).to_have_count(0)
    assert library.outlines.summary("red").corrected == 0


def test_papers_method_invites_no_corrections(page, library, image):
    library.outlines.rule_out("red", image)
    open_in_grid(page, f"keyword?name=red&method=picsom&image={image}")
    says(page, "takes no corrections · \\d+ object")
    for control in "#approve", "#tools", "[value=check]":
        expect(page.locator(control)).to_be_hidden()


def test_finger_taps_an_object_and_approves_it(library, visit, image, outline):
    library.outlines.paint("red", image, Stroke([(0.5, 0.5)], 1, erase=True))
    page = visit(create_app(library), viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    open_in_grid(page, f"keyword?name=red&image={image}")
    says(page, "nothing here")
    room = page.locator("#frame").bounding_box()
    page.touchscreen.tap(room["x"] + IN_THING[0] * room["width"], room["y"] + IN_THING[1] * room["height"])
    says(page, "1 object")
    for control in "#approve", "#eraser-tool":
        expect(page.locator(control)).to_be_in_viewport(ratio=1)
    page.tap("#approve")
    expect(page.locator("#toast")).to_contain_text("Approved")
    assert (outline()[0], at(outline()[1], IN_THING)) == ("approved", True)
