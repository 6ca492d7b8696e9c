import re

import pytest
from playwright.sync_api import expect

from on_page import marked, stored, tiles


@pytest.fixture
def cherries(library, having):
    """The pictures that should have the one keyword, which five of them have."""
    reds = having("red")
    for keyword in library.keywords.listing().items:
        library.keywords.delete(keyword.name)
    library.keywords.add("cherry", sorted(reds)[:5])
    return reds


def answers(library, images):
    return library.review.answers([(image, "cherry") for image in images])


def test_keys_answer_and_undo_shows_what_is_stored(page, library, cherries):
    page.goto("review")
    shown = tiles(page)
    page.keyboard.press("y")
    page.keyboard.press("n")
    expect(marked(page, "no")).to_have_count(1)
    stored(page)
    assert answers(library, shown[:3]) == [True, False, None]
    page.keyboard.press("z")
    expect(marked(page, "no")).to_have_count(0)
    expect(marked(page)).to_have_count(1)
    assert answers(library, shown[:2]) == [True, None]


def test_a_failed_answer_does_not_look_saved(page, library, cherries, errors):
    page.goto("review")
    first = tiles(page)[0]
    page.route("**/api/v1/review", lambda route: route.abort())
    page.keyboard.press("y")
    expect(page.locator("#toast")).to_contain_text("does not answer")
    expect(marked(page)).to_have_count(0)
    assert answers(library, [first]) == [None]
    errors.clear()


def test_next_says_no_only_to_pictures_that_were_on_screen(page, library, cherries):
    page.set_viewport_size({"width": 390, "height": 600})
    page.goto("review")
    shown = tiles(page)
    expect(page.locator("#next")).to_contain_text("No to the other")
    named = int(re.search(r"\d+", page.locator("#next").inner_text())[0])
    with page.expect_response(re.compile(r"review\?")):
        page.locator("#next").click()
    assert named < 20
    assert answers(library, shown[:named]) == [False] * named
    assert library.keywords.rejected("cherry").total == named


def test_accept_tags_exactly_the_pictures_on_show(page, library, cherries, having):
    before = having("cherry")
    page.goto("review?view=likely")
    shown = tiles(page)
    expect(page.locator("#accept")).to_contain_text(f"Accept {len(shown)} tag")
    page.locator("#accept").click()
    expect(page.locator("#toast")).to_contain_text(f"Accepted {len(shown)}")
    assert having("cherry") == before | set(shown)
