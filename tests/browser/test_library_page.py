"""Seeing where the work stands, and handing a selection over."""

from pathlib import Path

from PIL import ExifTags, Image
from playwright.sync_api import expect

from on_page import catch_up, tile, tiles
from painted import paint
from picsom import Library
from picsom.web import create_app


def test_export_takes_the_selection_and_forgets_a_format_that_is_not_on_offer(page, library):
    page.goto("./?keywords=red")
    tiles(page)
    page.keyboard.press("e")
    page.get_by_role("radio", name="YOLO").check()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Drop the condition").click()
    expect(page.locator("h1")).to_have_text("120 pictures")
    page.keyboard.press("a")
    expect(page.locator("#selected")).to_have_text("120 selected")
    left_out = tiles(page)[0]
    tile(page, left_out).click()
    page.click("#export-selected")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    names = {Path(line).name for line in download.value.path().read_text().splitlines()}
    assert len(names) == 119
    assert Path(library.images.get(left_out).paths[0]).name not in names
    expect(page.locator("#toast")).to_contain_text(f"Exported to {download.value.suggested_filename}")


def test_untidy_folder_shows_months_names_untagged_pictures_and_what_was_passed_over(visit, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    (folder / "holiday.mp4").write_bytes(b"a film")
    for seed, (name, taken) in enumerate(
        [("harbour", "2024:06:30"), ("heron", "2024:06:01"), ("hut", "2023:12:24")]
    ):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken} 23:30:00"
        paint(seed=seed).save(folder / f"{name}.jpg", exif=exif)
    with Library(tmp_path / "library", workers=0) as library:
        library.index(folder, profile="minimal")
        page = visit(create_app(library))
        page.goto("./?order=newest")
        expect(page.locator(".heading")).to_have_text(["June 2024", "December 2023"])

        heron = library.images.at("heron.jpg").id
        with Image.open(folder / "heron.jpg") as upright:
            upright.transpose(Image.Transpose.ROTATE_90).save(folder / "heron.jpg", exif=upright.getexif())
        library.index(folder)
        catch_up(page)
        expect(tile(page, heron).locator("img")).to_have_js_property("naturalHeight", 96)

        page.fill("#start input", "her")
        page.get_by_role("option", name="File names").click()
        expect(page.locator("h1")).to_have_text("1 picture")
        assert tiles(page) == [heron]

        library.keywords.add("bird", [heron])
        page.goto("./")
        page.click("#narrow")
        page.get_by_label("With no keyword").check()
        page.locator("#narrowing .primary").click()
        expect(page.locator("h1")).to_have_text("2 pictures")
        page.goto("folders")
        expect(page.locator("#folders")).to_contain_text("Passed over: 1 .mp4")
