"""Make the README's screenshots from the demo's pictures.

    python docs/screenshots/make.py [DIRECTORY]

DIRECTORY keeps the demo's library between runs. Chromium must be installed.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

PICSOM = str(Path(sys.executable).with_name("picsom"))
WORDS, SOUGHT, FOCUSED = "a striped cat", "cat", "coffee"
PAGE = {"viewport": {"width": 1280, "height": 720}}


def save(page: Page, name: str) -> None:
    page.wait_for_timeout(3000)  # for the overlays
    Image.open(BytesIO(page.screenshot())).save(
        Path(__file__).with_name(f"{name}.webp"), quality=78, method=6
    )


def ask(page: Page, path: str) -> dict:
    return page.request.get(f"api/v1/{path}").json()


def show_round(page: Page) -> None:
    """The first round from words, half marked, with the segments that matched."""
    wanted = [image["id"] for image in ask(page, f"images?keywords={SOUGHT}")["items"]]
    page.goto("./")
    page.fill("#start input", WORDS)
    page.keyboard.press("Enter")
    page.wait_for_url("**/query?*")
    page.locator(".tile").first.wait_for()
    for tile in page.locator(".tile").all()[:9]:
        if tile.get_attribute("data-image") in wanted:
            tile.click()
    page.click("#show-matches")
    page.mouse.move(0, 0)


def main(directory: str) -> None:
    command = [PICSOM, "demo", "--library", directory, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout or () if (found := re.search(r"http://\S+", line)))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(base_url=url, **PAGE)
                page.set_default_timeout(120_000)
                while (status := ask(page, "status"))["progress"] or not status["ready"]:
                    if status["error"]:
                        sys.exit(status["error"])
                    page.wait_for_timeout(1000)
                show_round(page)
                save(page, "round")
                page.goto("review")
                page.locator(".tile").first.wait_for()
                save(page, "review")
                page.emulate_media(color_scheme="dark")
                page.goto(f"keyword?name={FOCUSED}")
                page.locator(".tile canvas").first.wait_for()
                save(page, "focus")
        finally:
            server.terminate()
            server.communicate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if len(sys.argv) > 1 else scratch)
