import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect
from skimage import data

from on_page import stored, tile, tiles
from painted import paint
from picsom.library import Stroke


@pytest.fixture
def folder(library, tmp_path):
    (folder := tmp_path / "more").mkdir()
    return folder


def test_keywords_are_shown_in_their_colours_and_segments_only_on_request(page, library):
    page.goto(f"./?image={library.images.at('grass/red-0.png').id}")
    expect(page.locator("#keyword-outlines g")).to_have_count(2)
    colours = {
        name: page.locator(f"g[data-keyword={name}]").get_attribute("class") for name in ("red", "grass")
    }
    assert len(set(colours.values())) == 2
    for name, colour in colours.items():
        expect(page.locator(f"#image-keywords .{colour}")).to_have_text(name)
    expect(page.locator("#tree")).to_be_hidden()
    page.keyboard.press("w")
    expect(page.locator("#keyword-outlines g")).to_have_count(0)
    page.keyboard.press("s")
    expect(page.locator("#tree")).to_be_visible()


def test_metadata_is_shown_as_text(page, library, folder):
    exif, tags = Image.Exif(), ExifTags.Base
    exif.update(
        {
            tags.ImageDescription: "<b>A ball</b>",
            tags.Artist: "Studio",
            tags.Copyright: "CC0",
            tags.Model: "X100",
        }
    )
    exif.get_ifd(ExifTags.IFD.Exif)[tags.DateTimeOriginal] = "2024:06:01 14:30:00"
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "S", 2: (33.0, 30.0, 0.0), 3: "E", 4: (18.0, 15.0, 0.0)})
    paint(seed=500).save(folder / "ball.jpg", exif=exif)
    library.index(folder)
    page.goto(f"./?image={library.images.at(folder / 'ball.jpg').id}")
    expect(page.locator("#caption")).to_have_text("<b>A ball</b>")
    expect(page.locator("#facts dd")).to_have_text(
        ["1 Jun 2024, 14:30", "33.50000° S, 18.25000° E", "Studio", "CC0", "X100", "96 × 64", "ball.jpg"]
    )


def test_keywords_of_the_picture_that_had_the_path_are_taken_over(page, library, folder):
    paint("red", "grass", 500).save(file := folder / "IMG_0001.png")
    library.index(folder)
    library.keywords.add("ball", [library.images.at(file).id])
    Image.effect_mandelbrot((96, 64), (-2, -1, 1, 1), 30).save(file)
    library.index(folder)
    page.goto(f"./?image={library.images.at(file).id}")
    expect(page.locator("#offered")).to_contain_text("“ball”")
    page.click("#take-over")
    expect(page.locator("#image-keywords li")).to_have_text(["ball"])
    expect(page.locator("#notices")).to_be_hidden()
    expect(page.locator("#keyword-outlines g")).to_have_count(1)
    page.keyboard.press("z")
    expect(page.locator("#image-keywords li")).to_have_count(0)


def test_picture_that_is_turned_while_on_show_turns_with_its_outline(page, library, folder):
    picture = Image.fromarray(data.chelsea())
    picture.save(file := folder / "cat.png")
    library.index(folder)
    library.keywords.add("red", [image := library.images.at(file).id])
    library.outlines.paint("red", image, Stroke([(0.2, 0.3)], 0.1))
    page.goto(f"keyword?name=red&image={image}")
    expect(page.locator("#large")).to_have_js_property("naturalWidth", picture.width)
    picture.transpose(Image.Transpose.ROTATE_90).save(file)
    library.index(folder)
    expect(page.locator("#outline-state")).to_contain_text("Look again")
    expect(page.locator("#large")).to_have_js_property("naturalWidth", picture.height)
    frame = page.locator("#frame").bounding_box()
    assert frame["width"] < frame["height"]


def test_viewer_keeps_its_question_through_a_reload_and_undo_leads_back(page, library, query):
    page.goto(f"query?id={query}")
    first = tiles(page)[0]
    tile(page, first).dblclick()
    expect(page.locator("#question")).to_be_visible()
    stored(page)
    page.reload()
    expect(page.locator("#question")).to_be_visible()
    page.keyboard.press("y")
    expect(page.locator("#position")).to_contain_text("2 /")
    page.keyboard.press("z")
    expect(page.locator("#position")).to_contain_text("1 /")
    expect(page.locator("#say-yes")).to_have_attribute("aria-pressed", "false")
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    page.go_forward()
    expect(page.locator("#question")).to_be_visible()
    assert first not in library.queries.get(query).found


def test_answer_that_is_not_saved_leads_back_to_its_picture(page, query, errors):
    page.goto(f"query?id={query}")
    tiles(page)
    page.locator("#grid").press("Enter")
    page.route("**/marks", lambda route: route.abort())
    page.click("#say-yes")
    expect(page.locator("#toast")).to_contain_text("does not answer")
    expect(page.locator("#position")).to_contain_text("1 /")
    expect(page.locator("#say-yes")).to_have_attribute("aria-pressed", "false")
    errors[:] = [error for error in errors if "ERR_FAILED" not in str(error)]
