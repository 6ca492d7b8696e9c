import numpy as np
from playwright.sync_api import expect

from on_page import drag, marked, stored, tile, tiles
from painted import thing_box
from picsom.library import QueryOptions

MARKUP = "<img src=x class=intruder>\"'&amp; ä/?#"


def test_keywords_are_added_removed_merged_and_deleted(page, having):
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
    page.locator("#confirm .primary").click()
    expect(page.locator("#empty h2")).to_have_text("No picture has this keyword")
    page.keyboard.press("z")
    expect(page.locator("[value=pictures] .count")).to_have_text(str(len(merged)))


def test_suggestions_are_accepted_and_rejected_from_the_keyboard(page, library, having):
    library.keywords.add("ball", sorted(having("red"))[:15])
    page.goto("keyword?name=ball&view=suggestions")
    accepted, rejected, undone = tiles(page)[:3]
    expect(page.locator("#grid")).to_be_focused()
    for key, count in (("y", 1), ("n", 1), ("y", 2), ("z", 1)):
        page.keyboard.press(key)
        expect(marked(page)).to_have_count(count)
    stored(page)
    assert having("ball") & {accepted, rejected, undone} == {accepted}
    assert rejected not in [suggestion.image for suggestion in library.focus.suggestions("ball").items]


def test_box_corrects_the_segments_in_it(page, library):
    image = library.images.at("grass/red-0.png").id
    lit = library.focus.of("red", image).leaves
    page.goto("keyword?name=red&keywords=grass")
    tile(page, image).click()
    page.locator("#tree li").first.wait_for(state="attached")
    drag(page, page.locator("#frame"), np.add(thing_box(0), [-0.04, -0.04, 0.04, 0.04]))
    page.click("#say-no")
    stored(page)
    corrected = library.focus.of("red", image)
    assert {verdict.accepted for verdict in corrected.verdicts} == {False}
    assert {*lit} & {verdict.node for verdict in corrected.verdicts}
    assert not {*corrected.leaves} & {verdict.node for verdict in corrected.verdicts}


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
    shows_it_in("#question")
    shows_it_in("#image-keywords li")
    page.goto("keywords")
    shows_it_in("#terms .name")
