import re

import numpy as np
from playwright.sync_api import expect

from on_page import drag, tile, tiles
from painted import thing_box
from picsom.library import QueryOptions

MARKUP = "<img src=x class=intruder>\"'&amp; ä/?#"


def test_keywords_are_added_removed_merged_and_deleted(page, having, errors):
    page.goto("./")
    chosen = tiles(page)[:3]
    for key in ("Shift+ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#selected")).to_have_text("3 selected")
    page.keyboard.press("k")
    page.keyboard.type("few\n")
    expect(page.locator("#toast")).to_contain_text("to 3 pictures")
    tile(page, chosen[0]).dblclick()
    page.get_by_role("button", name="Remove few").click()
    expect(page.locator("#toast")).to_contain_text("off 1 picture")
    assert having("few") == {*chosen[1:]}

    page.goto("keyword?name=few")
    expect(page.locator("#few")).to_contain_text("With 2 pictures, this is only a guess")
    merged = having("few") | having("white")
    page.click("#open-menu")
    page.click("#rename")
    page.keyboard.type("white\n")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator("h1")).to_have_text("Where is white?")
    assert (having("few"), having("white")) == (set(), merged)

    page.click("#open-menu")
    page.click("#delete")
    expect(page.locator("#empty")).to_contain_text("no keyword")
    page.keyboard.press("z")
    expect(page.locator("#grid")).to_be_visible()
    expect(page.locator("[value=pictures] .count")).to_have_text(str(len(merged)))
    errors[:] = [error for error in errors if not re.search("status of (404|409)", str(error))]


def test_page_follows_its_keyword_through_a_renaming_and_its_undoing(page, having, errors):
    page.goto("keyword?name=red")
    page.click("#open-menu")
    page.click("#rename")
    page.keyboard.type("things|ball\n")
    expect(page.locator("h1")).to_have_text("Where is ball?")
    expect(page.locator("#review")).to_have_attribute("href", "review?keyword=ball")
    page.locator("#toast button").click()
    expect(page.locator("h1")).to_have_text("Where is red?")
    assert len(having("red")) == 30
    errors[:] = [error for error in errors if "status of 404" not in str(error)]


def test_rejections_are_listed_and_taken_back(page, library, having):
    rejected = sorted(having("white"))[:3]
    library.keywords.remove("red", rejected)
    page.goto("keyword?name=red")
    page.click("[value=rejected]")
    expect(page.locator(".tile")).to_have_count(3)
    first, *others = tiles(page)
    page.locator("#grid").press("y")
    expect(tile(page, first)).to_have_count(0)
    assert library.keywords.rejected("red").items == others
    page.click("#clear-rejections")
    expect(page.locator("#empty h2")).to_have_text("No picture is rejected")


def test_box_on_a_cut_out_corrects_the_segments_in_it(page, library):
    image = library.images.at("grass/red-0.png").id
    lit = library.focus.of("red", image).leaves
    page.goto(f"keyword?name=red&view=segments&image={image}")
    expect(page.locator("#question")).to_be_visible()
    page.locator("#tree li").first.wait_for(state="attached")
    drag(page, page.locator("#frame"), np.add(thing_box(0), [-0.04, -0.04, 0.04, 0.04]))
    page.click("#say-no")
    expect(page.locator("#box")).to_be_hidden()
    corrected = library.focus.of("red", image)
    assert {verdict.accepted for verdict in corrected.verdicts} == {False}
    assert {*lit} & {verdict.node for verdict in corrected.verdicts}
    assert not {*corrected.leaves} & {verdict.node for verdict in corrected.verdicts}


def test_keyword_that_names_nothing_to_see_shows_plain_pictures_until_overruled(page):
    page.goto("keyword?name=red&view=check")
    page.locator(".tile canvas").first.wait_for()
    page.click("#open-menu")
    page.click("#say-unseen")
    expect(page.locator("#nothing-to-see")).to_be_visible()
    expect(page.locator("h1")).to_have_text("red", use_inner_text=True)
    expect(page.locator(".tile :is(canvas, .mask)")).to_have_count(0)
    expect(page.locator("[value=check]")).to_be_hidden()
    page.click("#say-seen")
    page.locator(".tile canvas").first.wait_for()


def test_keyword_page_is_narrowed_and_explained(page, library, having):
    page.goto("keyword?name=red&keywords=water&method=picsom")
    assert {*tiles(page)} == having("red") & having("water")
    page.keyboard.press("4")
    maps = [found for found in library.maps.listing() if found.kind == "segments"]
    expect(page.locator("#surfaces canvas")).to_have_count(3 * len(maps))
    with page.expect_response("**/surfaces?*background=yellow*"):
        page.fill("#background", "yellow")
        page.keyboard.press("Enter")


def test_users_text_stays_text(page, library, having):
    images = sorted(having("red"))[:6]
    library.keywords.add(MARKUP, images)
    library.queries.start(options=QueryOptions(keyword=MARKUP))

    def shows_it_in(selector):
        expect(page.locator(selector).filter(has_text=MARKUP)).to_have_count(1)
        assert page.locator(".intruder").count() == 0

    page.goto("map")
    shows_it_in("#heat [label=Keywords] option")
    page.goto("queries")
    shows_it_in("#cards a")
    page.locator("#cards a").click()
    shows_it_in("#examples a")
    page.locator("#examples a").click()
    shows_it_in("h1 em")
    tile(page, images[0]).click()
    shows_it_in("#mending-title")
    shows_it_in("#image-keywords li")
    page.goto("keywords")
    shows_it_in("#terms .name")
