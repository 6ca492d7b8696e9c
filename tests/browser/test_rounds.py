"""Marking, undoing, and what a query survives."""

from playwright.sync_api import expect

from on_page import SLIP_MS, drag, leave_and_come_back, marked, round_shown, stored, tile, tiles
from picsom.library import Mark


def standing(library, query, relevant):
    marks = library.queries.get(query).marks
    return {mark.image for mark in marks if mark.round and mark.relevant == relevant}


def test_every_way_of_marking_is_stored_and_can_be_undone(page, library, query):
    page.goto(f"query?id={query}")
    shown = tiles(page)
    tile(page, shown[1]).click()
    tile(page, shown[3]).click(modifiers=["Shift"])
    tile(page, shown[10]).click(button="right")
    drag(page, tile(page, shown[18]), (0.5, 0.3, 1.5, 0.7))
    expect(marked(page)).to_have_count(5)
    stored(page)
    assert standing(library, query, True) == {*shown[1:4], *shown[18:]}
    assert standing(library, query, False) == {shown[10]}

    for marks_left in (4, 3, 1, 0):
        page.keyboard.press("z")
        expect(page.locator(".tile[data-mark]")).to_have_count(marks_left)
    stored(page)
    assert standing(library, query, True) == standing(library, query, False) == set()


def test_quick_marks_keep_their_order(page, library, query):
    page.goto(f"query?id={query}")
    shown = tiles(page)
    page.eval_on_selector_all(".tile", "tiles => [0, 1, 2, 3].forEach((place) => tiles[place].click())")
    expect(marked(page)).to_have_count(4)
    page.evaluate("[0, 1].forEach(() => document.getElementById('mark-all').click())")
    tile(page, shown[7]).click()
    stored(page)
    assert standing(library, query, True) == {shown[7]}


def test_unmarked_pictures_count_as_the_page_says(page, library, query):
    page.goto(f"query?id={query}")
    first = tiles(page)
    tile(page, first[0]).click()
    expect(page.locator("#instruction")).to_contain_text("19 unmarked will count as no")
    page.click("#next-round")
    round_shown(page, 2)
    assert standing(library, query, False) == {*first[1:]}

    page.keyboard.press("z")
    assert round_shown(page, 1) == first
    expect(page.locator("#instruction")).to_contain_text("19 unmarked will count as no")
    page.click("#explain summary")
    page.select_option("#unmarked", label="are skipped")
    page.wait_for_timeout(SLIP_MS)
    page.keyboard.press("r")
    round_shown(page, 2)
    assert (standing(library, query, True), standing(library, query, False)) == ({first[0]}, set())


def test_back_reload_double_submit_and_second_tab_lose_nothing(page, library, query):
    page.goto(f"query?id={query}")
    first = tiles(page)
    tile(page, first[0]).click()
    stored(page)
    page.reload()
    expect(marked(page)).to_have_count(1)

    tile(page, first[0]).locator(".open").dispatch_event("click")
    expect(page.locator("#viewer")).to_be_visible()
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    leave_and_come_back(page)
    expect(marked(page)).to_have_count(1)

    other = page.context.new_page()
    other.goto(page.url)
    tile(other, first[1]).click()
    expect(marked(page)).to_have_count(2)
    page.dblclick("#next-round")
    assert round_shown(other, 2) == round_shown(page, 2)
    stored(page)
    assert library.queries.get(query).current.number == 2
    assert standing(library, query, True) == {*first[:2]}


def test_page_that_is_behind_another_browser_loses_no_mark_and_skips_no_round(page, library, query):
    page.goto(f"query?id={query}")
    first = tiles(page)
    page.route("**/status", lambda _: None)
    ahead = library.queries.next_round(query, [Mark(first[5], True)])
    page.evaluate("""async () => {
      document.querySelector(".tile").click();
      await new Promise((done) => setTimeout(done));
      document.getElementById("next-round").click();
    }""")
    stored(page)
    assert round_shown(page, 2) == [result.image for result in ahead.results]
    expect(page.locator("#found")).to_have_text("3")
    assert standing(library, query, False) == set()


def test_likely_rest_is_accepted_in_one_step_that_can_be_undone(page, library, query, having):
    red = having("red")
    library.queries.mark(query, [Mark(image, True) for image in sorted(red)[:12]])
    library.queries.mark(query, [Mark(image, False) for image in sorted(having("yellow"))[:12]])
    before = library.queries.get(query).found
    page.goto(f"query?id={query}")
    expect(page.locator("#found")).to_have_text(str(len(before)))
    page.click("#show-likely")
    expect(page.locator("#accept")).to_be_visible()
    # The list for the former chance may be just as long.
    page.locator("#grid").evaluate("grid => grid.addEventListener('shown', () => (grid.at = chance.value))")
    page.locator("#chance").fill("5")
    expect(page.locator("#grid")).to_have_js_property("at", "5")
    likely = [result.image for result in library.queries.likely(query, 0.05).results]
    assert red.intersection(likely)
    expect(page.locator("#accept")).to_contain_text(f"Accept {len(likely)} pictures")
    tile(page, likely.pop(0)).click()
    # Neither a slider that has not been let go nor new marks change what the button accepts.
    page.evaluate("document.getElementById('chance').value = 95")
    page.get_by_role("button", name=f"Accept {len(likely)} pictures").dblclick()
    expect(page.locator("#found")).to_have_text(str(len(before) + len(likely)))
    assert library.queries.get(query).found == before + likely
    page.locator("#toast").get_by_role("button", name="Undo").click()
    round_shown(page, 1)
    assert library.queries.get(query).found == before


def test_check_for_misses_gives_an_interval_once_its_sample_is_judged(page, library, query, having):
    page.set_viewport_size({"width": 2400, "height": 2600})
    page.goto(f"query?id={query}")
    tiles(page)
    page.click("#check")
    for image in having("red").intersection(round_shown(page, 2)):
        tile(page, image).dispatch_event("click")
    expect(page.locator("#recall")).to_contain_text("still need a yes or a no")
    page.get_by_role("button", name="None of the rest match").click()
    expect(page.locator("#recall")).to_contain_text("you have found 100% and missed 0, with 90% confidence")


def test_query_is_renamed_explained_and_deleted(page, library, query):
    page.goto(f"query?id={query}")
    tile(page, tiles(page)[0]).hover()
    expect(page.locator(".tile:hover .mask")).to_be_visible()
    page.click("#explain summary")
    expect(page.locator("#weights li")).to_have_count(len(library.queries.round(query).weights))
    page.get_by_label("Group near-duplicates").check()
    expect(page.locator("#toast")).to_contain_text("next round")
    assert library.queries.get(query).options.group_duplicates

    page.click("#open-menu")
    page.click("#rename")
    page.keyboard.type("Red things\n")
    expect(page).to_have_title("Red things · PicSOM")
    page.click("#open-menu")
    page.click("#delete")
    expect(page.locator("#empty")).to_contain_text("No queries yet")
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator("#cards")).to_contain_text("Red things")
