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
from playwright.sync_api import Page, expect, sync_playwright

PICSOM = str(Path(sys.executable).with_name("picsom"))
SOUGHT, FOCUSED = "cat", "coffee"
PAGE = {"viewport": {"width": 1280, "height": 720}}


def save(page: Page, name: str) -> None:
    page.wait_for_timeout(3000)  # for the overlays
    Image.open(BytesIO(page.screenshot())).save(
        Path(__file__).with_name(f"{name}.webp"), quality=78, method=6
    )


def ask(page: Page, path: str) -> dict:
    return page.request.get(f"api/v1/{path}").json()


def show_round(page: Page) -> None:
    """The second round from one picture, half marked. Marks follow the keywords, which some pictures lack."""
    wanted = [image["id"] for image in ask(page, f"images?keywords={SOUGHT}")["items"]]
    page.goto(f"./?image={wanted[0]}")
    page.evaluate("localStorage.unmarked = 'skip'")
    page.click("#more-like-this")
    for number in (1, 2):
        expect(page.locator("[value=round] .count")).to_have_text(str(number))
        for tile in page.locator(".tile").all()[: None if number == 1 else 9]:
            if tile.get_attribute("data-image") in wanted:
                tile.click()
        if number == 1:
            page.click("#next-round")
    page.mouse.move(0, 0)


def main(directory: str) -> None:
    command = [PICSOM, "demo", "--library", directory, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout or () if (found := re.search(r"http://\S+", line)))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(base_url=url, **PAGE)
                while (status := ask(page, "status"))["progress"] or not status["ready"]:
                    if status["error"]:
                        sys.exit(status["error"])
                    page.wait_for_timeout(1000)
                show_round(page)
                save(page, "round")
                page.emulate_media(color_scheme="dark")
                page.goto(f"keyword?name={FOCUSED}")
                page.locator(".tile").first.wait_for()
                save(page, "focus")
        finally:
            server.terminate()
            server.communicate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if len(sys.argv) > 1 else scratch)
