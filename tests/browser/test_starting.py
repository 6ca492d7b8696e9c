"""The ways to start a query, and to narrow a view."""

import pytest
from playwright.sync_api import expect

from on_page import round_shown, tile, tiles
from painted import paint, paint_folder
from picsom import Library
from picsom.web import create_app

GIVE_FILES = """([kind, pictures]) => {
  const data = new DataTransfer();
  for (const bytes of pictures) data.items.add(new File([new Uint8Array(bytes)], "picture.png"));
  const event = kind === "drop"
    ? new DragEvent(kind, {dataTransfer: data, bubbles: true})
    : new ClipboardEvent(kind, {clipboardData: data, bubbles: true});
  document.body.dispatchEvent(event);
}"""


@pytest.fixture
def started(page, library):
    def started():
        round_shown(page, 1)
        return library.queries.listing().items[0]

    return started


def test_files_that_are_pasted_or_dropped_become_examples(page, library, started, tmp_path, errors):
    for seed in (500, 501, 502):
        paint("yellow", "soil", seed).save(tmp_path / f"{seed}.png")
    first, *others = (list(file.read_bytes()) for file in sorted(tmp_path.glob("*.png")))
    page.goto("queries")
    page.evaluate(GIVE_FILES, ["paste", [list(b"not a picture")]])
    expect(page.locator("#toast .error")).to_be_visible()
    assert "422" in errors.pop()[0]

    page.evaluate(GIVE_FILES, ["paste", [first]])
    expect(page.locator("#viewer")).to_be_visible()
    for key in ("b", "ArrowRight", "Shift+ArrowDown", "m"):
        page.keyboard.press(key)
    (example,) = started().examples
    assert example.upload
    assert example.box == pytest.approx((0.325, 0.3, 0.725, 0.725))

    page.evaluate(GIVE_FILES, ["drop", others])
    expect(page.locator("#examples img")).to_have_count(3)


def test_clicked_segment_becomes_an_example(page, library, started):
    page.goto(f"./?image={library.images.at('grass/red-0.png').id}")
    page.click("#show-segments")
    page.locator("#tree button").nth(1).hover()
    expect(page.locator("#segment")).to_be_visible()
    page.click("#stage")
    page.get_by_role("button", name="More like this part").click()
    assert started().examples[0].box not in (None, (0, 0, 1, 1))


def test_selected_pictures_start_a_query_that_stays_narrowed(page, library, started, having, errors):
    page.goto("./")
    page.click("#narrow")
    page.get_by_label("Subfolder").fill("water/")
    page.get_by_label("Without the keyword").fill("redd")
    page.keyboard.press("Enter")
    expect(page.locator("#narrowing .fault")).to_contain_text("redd")
    assert "404" in errors.pop()[0]
    page.get_by_label("Without the keyword").fill("reds")
    page.locator("#completions").get_by_text("red").click()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("30 pictures")
    chosen = tiles(page)[:2]
    for image in chosen:
        tile(page, image).click()
    page.get_by_role("button", name="More like these").click()
    assert [example.image for example in started().examples] == chosen
    assert {*tiles(page)} <= having("water") - having("red")
    page.get_by_role("button", name="Drop the condition “without red”").click()
    expect(page.locator("#conditions li")).to_have_count(1)

    page.fill("#start input", "yellow")
    page.keyboard.press("Enter")
    page.click("#find-more")
    page.wait_for_url("**/query?*")
    assert started().options.filter.under.strip("/") == "water"


def test_view_that_is_narrowed_to_nothing_says_so_and_keeps_its_conditions(page):
    page.goto("./")
    page.click("#narrow")
    page.get_by_label("Taken from").fill("1999-12-31")
    page.locator("#narrowing .primary").click()
    expect(page.locator("#empty h2")).to_have_text("No picture meets these conditions")
    page.reload()
    page.get_by_role("button", name="Drop the condition “from 31 Dec 1999”").click()
    expect(page.locator("h1")).to_have_text("120 pictures")


def test_place_on_the_map_starts_a_query(page, library, started):
    page.set_viewport_size({"width": 1000, "height": 600})  # too low for the second level
    page.goto("map?keyword=red")
    expect(page.locator("#level")).to_contain_text("The brighter a place")
    space = library.maps.listing()[0]
    cell = library.maps.cells(space.space, 0)[0]
    room = page.locator("#mosaic").bounding_box()
    size = room["height"] / space.sides[0]
    x, y = (room["width"] - room["height"]) / 2 + (cell.x + 0.5) * size, (cell.y + 0.5) * size
    page.click("#mosaic", position={"x": x, "y": y})
    members = tiles(page)
    page.click("#start-here")
    assert [example.image for example in started().examples] == members[:5]


def test_keyword_starts_a_query_among_the_pictures_that_lack_it(page, started, having):
    page.goto("./")
    page.fill("#start input", "yel")
    page.locator("#completions").get_by_text("yellow").click()
    page.click("#find-more")
    assert started().options.keyword == "yellow"
    assert not having("yellow").intersection(tiles(page))


def test_words_start_a_query_whose_phrases_can_be_changed(visit, tmp_path):
    with Library(tmp_path / "library", workers=0) as library:
        library.index(paint_folder(tmp_path / "photos", each=1), profile="standard")
        page = visit(create_app(library))
        page.goto("./?under=grass")
        page.fill("#start input", "a purple ball; grass -something red")
        page.keyboard.press("Enter")
        first = round_shown(page, 1)
        assert len(first) == 4
        assert "purple" in library.images.get(first[0]).paths[0]
        expect(page.locator("#phrases li")).to_have_text(["a purple ball", "grass", "not something red"])

        page.get_by_role("button", name="Drop “a purple ball”").click()
        round_shown(page, 2)
        page.get_by_label("Add words").fill("yellow")
        page.keyboard.press("Enter")
        assert "yellow" in library.images.get(round_shown(page, 3)[0]).paths[0]
        (query,) = library.queries.listing().items
        assert (query.options.words, query.rejected) == (("grass", "yellow"), [])
