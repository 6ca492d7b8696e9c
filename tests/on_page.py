"""Read and wait for what a page shows."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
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


def _call(page, module, function):
    address = f'new URL("{module}", document.querySelector("script").src)'
    page.evaluate(f"async () => (await import({address})).{function}()")


def stored(page):
    """Wait until the server has every change that was made on the page."""
    _call(page, "api.js", "written")


def catch_up(page):
    """Let the page ask for the library's status, as it does every few seconds, and draw what follows."""
    tiles(page)
    _call(page, "status.js", "followStatus")
    _call(page, "changes.js", "redrawn")


def leave_and_come_back(page, meanwhile=lambda: None):
    """Return to a page that the browser has kept alive in its back/forward cache."""
    page.evaluate("window.kept = true")
    page.get_by_role("link", name="Map", exact=True).click()
    page.wait_for_url("**/map*")
    meanwhile()
    page.go_back(wait_until="commit")
    page.wait_for_function("() => window.kept")  # unlike evaluate, this outlasts the change of document


def drag(page, target, box):
    """From corner to corner of a box, given in fractions of an element."""
    room = target.bounding_box()
    page.mouse.move(room["x"] + box[0] * room["width"], room["y"] + box[1] * room["height"])
    page.mouse.down()
    page.mouse.move(room["x"] + box[2] * room["width"], room["y"] + box[3] * room["height"], steps=3)
    page.mouse.up()
