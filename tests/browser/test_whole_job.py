"""From a picture to a keyword, its masks and an export."""

import csv

import numpy as np
from playwright.sync_api import expect
from pycocotools.coco import COCO

from on_page import SLIP_MS, drag, marked, round_shown, stored, tile, tiles
from painted import thing_box
from picsom.library import Verdict


def test_whole_job_by_mouse(page, library, having):
    red, example = having("red"), library.images.at("grass/red-0.png").id

    def click(name, within=page):
        within.get_by_role("button", name=name, exact=True).click()

    def mark_round(number):
        for image in red.intersection(round_shown(page, number)):
            tile(page, image).click()
        page.wait_for_timeout(SLIP_MS)

    page.goto("./")
    tile(page, example).dblclick()
    drag(page, page.locator("#frame"), thing_box(0))
    click("More like this part")
    for number in (1, 2):
        mark_round(number)
        click("Next round")
    mark_round(3)
    click("Review the doubtful ones")
    mark_round(4)
    expect(page.locator("#instruction")).to_contain_text("either way")
    expect(page.locator("#found")).to_have_text(str(len(red)))

    click("Save as a keyword")
    page.locator("#saving [name=keyword]").fill("ball")
    click("Save", page.locator("#saving"))
    expect(page.locator("h1")).to_have_text("ball")
    page.locator("#toast").get_by_role("link", name="Open").click()
    expect(page.locator("h1")).to_have_text("Where is ball?")
    assert having("ball") == red

    best = tiles(page)[0]
    tile(page, best).click()
    click("Approve")
    click("Close")
    expect(marked(page)).to_have_count(1)
    click("Export")
    page.get_by_text("COCO").first.click()
    with page.expect_download() as download:
        click("Download")
    coco = COCO(download.value.path())
    assert {image["file_name"] for image in coco.imgs.values()} == {
        library.images.get(i).paths[0] for i in red
    }
    # The painted things cover 0.16 of their pictures.
    assert 0.1 < np.median([found["area"] for found in coco.anns.values()]) / (96 * 64) < 0.22


def test_whole_job_by_keyboard(page, library, having):
    purple, press = having("purple"), page.keyboard.press

    def answer_round(number):
        shown = round_shown(page, number)
        expect(page.locator("#grid")).to_be_focused()
        for image in shown:
            press("y" if image in purple else "n")
        expect(marked(page, "no")).to_have_count(len({*shown} - purple))

    page.goto("./")
    first = next(place for place, image in enumerate(tiles(page)) if image in purple)
    expect(page.locator("#grid")).to_be_focused()
    for key in ["ArrowRight"] * first + ["Enter"]:
        press(key)
    expect(page.locator("#viewer-title")).to_contain_text("purple")
    press("m")
    for number, key in enumerate("rrd", 1):
        answer_round(number)
        press(key)
    answer_round(4)
    found = int(page.locator("#found").text_content())
    assert found > 0.8 * len(purple)

    press("k")
    page.keyboard.type("plum\n")
    expect(page.locator("h1")).to_have_text("plum")
    assert len(having("plum") & purple) == len(having("plum")) == found

    press("e")
    expect(page.locator("#export")).to_be_visible()
    press("ArrowDown")
    with page.expect_download() as download:
        press("Enter")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        assert sum("plum" in row.values() for row in csv.DictReader(file)) == found

    press("/")
    page.keyboard.type("Plum\n")
    expect(page.locator("h1")).to_have_text("Where is plum?")
    press("3")
    expect(page.locator("#grid.cutouts")).to_be_focused()
    best = library.focus.ranked("plum").items[0]
    press("n")
    expect(marked(page, "no")).to_have_count(1)
    stored(page)
    assert library.focus.of("plum", best.image).verdicts == [Verdict(best.segments[0].node, False)]
