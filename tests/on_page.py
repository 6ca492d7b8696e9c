"""Read and wait for what a page shows."""

from playwright.sync_api import expect

SLIP_MS = 450
"""The query page takes a quicker repeat of "Next round" for an accident."""


def tiles(page):
    """The images in the grid, in its order."""
    page.locator(".tile").first.wait_for()
    places = page.eval_on_selector_all(".tile", "all => all.map(({dataset: d}) => [+d.index, d.image])")
    return [image for _, image in sorted(places)]


def tile(page, image):
    return page.locator(f".tile[data-image='{image}']")


def marked(page, mark="yes"):
    return page.locator(f".tile[data-mark={mark}]")


def round_shown(page, number):
    expect(page.locator("[value=round] .count")).to_have_text(str(number))
    return tiles(page)


def stored(page):
    """Wait until the server has every change that was made on the page."""
    page.evaluate("""async () => {
      const api = await import(new URL("api.js", document.querySelector("script").src));
      await api.written();
    }""")


def drag(page, target, box):
    """From corner to corner of a box, given in fractions of an element."""
    room = target.bounding_box()
    page.mouse.move(room["x"] + box[0] * room["width"], room["y"] + box[1] * room["height"])
    page.mouse.down()
    page.mouse.move(room["x"] + box[2] * room["width"], room["y"] + box[3] * room["height"], steps=3)
    page.mouse.up()
