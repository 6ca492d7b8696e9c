import json
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data

from painted import SIZE, thing_box
from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.files.shapes import Instance, Shape, union
from picsom.library import FocusOptions, Selection, Stroke, geometry
from picsom.library.outlines.mending import with_outline, with_stroke
from picsom.models import sam

CORNER = Stroke([(0.95, 0.05)], 0.04)
WIPE = Stroke([(0.5, 0.5)], 1, erase=True)


def pixels(outline):
    return union([instance.shape for instance in outline.objects], SIZE)


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def thing(seed):
    mask = Image.new("1", SIZE)
    ImageDraw.Draw(mask).ellipse(np.multiply(thing_box(seed), SIZE * 2).tolist(), 1)
    return np.asarray(mask)


def block(*box, score=None, size=(100, 100)):
    return Instance(Shape.of(geometry.box_mask(box, size[::-1])), score)


@pytest.fixture
def image(library):
    return library.images.at("grass/red-0.png").id


@pytest.fixture
def reds(library):
    return [item.image for item in library.outlines.ranked("red").items]


def test_drawn_object_replaces_guesses_at_it_and_its_own_earlier_try():
    new = block(0.2, 0.2, 0.4, 0.4).shape
    herd, scrap, earlier = (
        block(0, 0.1, 1, 0.5, score=0.9),
        block(0.2, 0.2, 0.3, 0.3, score=0.2),
        block(0.2, 0.2, 0.4, 0.45),
    )
    neighbour, apart = block(0.3, 0.2, 0.6, 0.4), block(0.7, 0.7, 0.9, 0.9, score=0.5)
    assert with_outline([herd, scrap, earlier, neighbour, apart], new) == [
        neighbour,
        apart,
        Instance(new, None),
    ]


def test_guess_that_only_touches_a_drawn_object_gives_way_at_its_own_resolution():
    guess, _ = with_outline(
        [block(0.35, 0.2, 0.8, 0.4, score=0.5, size=(200, 200))], block(0.2, 0.2, 0.4, 0.4).shape
    )
    assert np.array_equal(guess.shape.mask(), block(0.4, 0.2, 0.8, 0.4, size=(200, 200)).shape.mask())


def test_brush_grows_the_object_that_it_touches_most_and_eraser_takes_from_all():
    objects = [block(0, 0, 0.4, 1, score=0.5), block(0.6, 0, 1, 1, score=0.5)]
    line = [(0.38, 0.5), (0.8, 0.5)]
    left, right = with_stroke(objects, Stroke(line, 0.05), (100, 100))
    assert (left, right.score) == (objects[0], None)
    assert right.shape.mask()[:, 50].sum() == pytest.approx(10, abs=1)
    erased = with_stroke(objects, Stroke(line, 0.05, erase=True), (100, 100))
    assert [one.shape.mask()[50, [10, 38, 70, 95]].tolist() for one in erased] == [[1, 0, 0, 0], [0, 0, 0, 1]]
    assert len(with_stroke(objects, Stroke([(0.5, 0.5)], 0.03), (100, 100))) == 3
    assert with_stroke(objects, Stroke([(1.5, 0.5)], 0.03), (100, 100)) == objects
    assert with_stroke(objects, WIPE, (100, 100)) == []


@pytest.mark.parametrize("is_box", [True, False])
def test_drag_or_click_outlines_the_thing_as_the_preview_showed(library, image, is_box):
    box = np.add(thing_box(0), [-0.02, -0.02, 0.02, 0.02])
    prompt = tuple((box if is_box else box.reshape(2, 2).mean(0)).tolist())
    library.outlines.paint("red", image, WIPE)
    [outline] = library.outlines.draw("red", image, prompt).outlines
    assert (outline.state, len(outline.objects)) == ("mended", 1)
    assert overlap(pixels(outline), thing(0)) > 0.85
    assert overlap(pixels(outline), union([library.outlines.preview(image, prompt)], SIZE)) > 0.95


@pytest.mark.databases
def test_each_edit_is_one_change_and_is_undone(library, image):
    outlines, seen = library.outlines, []
    for edit in (
        lambda: outlines.paint("red", image, CORNER),
        lambda: outlines.approve("red", {image: None}),
        lambda: outlines.remove("red", image, 0),
        lambda: outlines.rule_out("red", image),
    ):
        before = outlines.of("red", image)
        seen.append((before.state, before.version, edit().change))
    assert [state for state, *_ in seen] == ["guessed", "mended", "approved", "approved"]
    assert outlines.of("red", image).objects == []
    for state, version, change in reversed(seen):
        library.history.undo(change.id)
        assert (outlines.of("red", image).state, outlines.of("red", image).version) == (state, version)


def test_edit_that_changes_nothing_stores_nothing(library, image):
    assert library.outlines.paint("red", image, Stroke([(0.99, 0.01)], 0.01, erase=True)).change is None
    assert library.outlines.approve("red", {image: None}, approved=False).change is None
    assert library.outlines.of("red", image).state == "guessed"


def test_approved_outline_outlasts_learning_renaming_and_indexing_anew(library, image, reds):
    library.outlines.paint("red", image, CORNER)
    approved = pixels(library.outlines.approve("red", {image: None}).outlines[0])
    for other in set(reds) - {image}:
        library.outlines.rule_out("red", other)
    library.keywords.rename("red", "things|ball")
    (library.settings.library / "derived" / "manifest.json").unlink()
    library.check()
    assert np.array_equal(pixels(library.outlines.of("ball", image)), approved)
    assert np.array_equal(np.asarray(Image.open(BytesIO(library.outlines.mask("ball", image)))) > 0, approved)
    assert library.outlines.of("ball", image, FocusOptions("picsom")).state == "guessed"


def test_approved_outlines_teach_and_what_was_shown_is_what_gets_approved(library):
    """A keyword on the red things' pictures is taught to mean the ground around them."""
    seeds = range(0, 120, 12)
    *taught, asked = ids = [library.images.at(f"grass/red-{seed}.png").id for seed in seeds]
    library.keywords.add("lawn", ids)
    library.keywords.delete("red")
    library.keywords.delete("grass")
    shown = library.outlines.of("lawn", asked)
    wrong = overlap(pixels(shown), thing(seeds[-1])) > 0.5
    for image, seed in zip(taught, seeds, strict=False):
        library.outlines.paint("lawn", image, WIPE)
        if wrong:
            library.outlines.paint("lawn", image, Stroke([(0.5, 0.5)], 1))
        centre = np.reshape(thing_box(seed), (2, 2)).mean(0).tolist()
        library.outlines.paint("lawn", image, Stroke([centre], 0.18, erase=wrong))
    library.outlines.approve("lawn", dict.fromkeys(taught))
    assert overlap(pixels(library.outlines.of("lawn", asked)), thing(seeds[-1]) ^ wrong) > 0.8
    [approved] = library.outlines.approve("lawn", {asked: shown.version}).outlines
    assert np.array_equal(pixels(approved), pixels(shown))


def test_outline_that_was_changed_elsewhere_is_not_approved_unseen(library, image, reds):
    other = next(one for one in reds if one != image)
    shown = {one: library.outlines.of("red", one).version for one in (other, image)}
    library.outlines.paint("red", image, CORNER)
    for refused in (
        lambda: library.outlines.approve("red", shown),
        lambda: library.outlines.remove("red", image, 0, shown[image]),
        lambda: library.outlines.approve("red", {other: "forgotten"}),
    ):
        with pytest.raises(ConflictError, match="changed since it was shown"):
            refused()
    assert library.outlines.summary("red").approved == 0


def test_bad_edits_are_refused(library, image):
    with pytest.raises(ConflictError, match="does not have the keyword"):
        library.outlines.paint("yellow", image, CORNER)
    with pytest.raises(NotFoundError, match="no object 7"):
        library.outlines.remove("red", image, 7)
    for prompt in (0.5, 0.5, 0.4, 0.6), (0.5, 1.5), (0.1, 0.2, 0.3):
        with pytest.raises(InputError, match="fractions from 0 to 1"):
            library.outlines.draw("red", image, prompt)


def test_pictures_to_check_are_the_unapproved_with_the_least_sure_first(library, reds):
    library.outlines.approve("red", dict.fromkeys(reds[:3]))
    library.outlines.paint("red", reds[3], CORNER)
    to_check = library.outlines.ranked("red", to_check=True)
    assert {item.image: item.state for item in to_check.items} == dict.fromkeys(reds[3:], "guessed") | {
        reds[3]: "mended"
    }
    doubtful = [item.image for item in library.focus.ranked("red", order="doubtful").items]
    assert [item.image for item in to_check.items] == [image for image in doubtful if image in reds[3:]]


def test_verdicts_with_one_unknown_segment_store_nothing(library, image):
    with pytest.raises(NotFoundError):
        library.focus.judge("red", image, [0, 200], True)
    assert library.focus.of("red", image).verdicts == []


@pytest.fixture
def load_coco(library, tmp_path):
    def load(*annotations, size=SIZE):
        book = {
            "images": [{"id": 1, "file_name": "grass/red-0.png", "width": size[0], "height": size[1]}],
            "categories": [{"id": 1, "name": "red"}, {"id": 2, "name": "ball", "supercategory": "toy"}],
            "annotations": [{"image_id": 1, "category_id": 1} | annotation for annotation in annotations],
        }
        (tmp_path / "coco.json").write_text(json.dumps(book))
        return library.keywords.load(tmp_path / "coco.json")

    return load


SQUARES = [{"segmentation": [[left, 0, left + 10, 0, left + 10, 10, left, 10]]} for left in (0, 5)]


@pytest.mark.databases
def test_imported_outlines_are_approved_and_never_replace_stored_ones(library, image, load_coco):
    assert load_coco(*SQUARES, SQUARES[0] | {"category_id": 2, "score": 0.9}).unmatched == []
    load_coco(SQUARES[0])
    assert library.outlines.approve("red", {image: None}).change is None
    outline = library.outlines.of("red", image)
    assert (outline.state, [one.shape.area for one in outline.objects]) == ("approved", [100, 100])
    assert library.outlines.of("toy|ball", image).state == "guessed"


def test_outline_of_a_picture_on_its_side_is_reported_and_its_keyword_kept(library, image, load_coco):
    [unmatched] = load_coco(SQUARES[0] | {"category_id": 2}, size=SIZE[::-1]).unmatched
    assert "drawn on 64 × 96 pixels" in unmatched.reason
    assert library.outlines.of("ball", image).state == "guessed"


def test_clearing_is_one_step_and_spares_imported_outlines(library, image, reds, load_coco):
    judged, approved = [one for one in reds if one != image][:2]
    load_coco(*SQUARES)
    library.focus.judge("red", judged, 0, False)
    library.outlines.approve("red", {approved: None})
    counts = lambda: ((summary := library.outlines.summary("red")).corrected, summary.approved)  # noqa: E731
    change = library.outlines.clear("red")
    assert (counts(), library.focus.of("red", judged).verdicts) == ((0, 1), [])
    library.history.undo(change.id)
    assert counts() == (2, 2)


def test_export_comes_back_with_only_the_approved_as_approved(library, image, tmp_path):
    library.outlines.paint("grass", image, CORNER)
    approved = pixels(library.outlines.approve("red", {image: None}).outlines[0])
    library.exports.write("coco", tmp_path / "out.json", Selection(["red", "grass"]))
    for keyword in "red", "grass":
        library.outlines.clear(keyword)
    assert library.keywords.load(tmp_path / "out.json").unmatched == []
    assert [library.outlines.summary(keyword).approved for keyword in ("red", "grass")] == [1, 0]
    assert overlap(pixels(library.outlines.of("red", image)), approved) > 0.98


def test_user_overrules_whether_a_keyword_can_be_seen(library, image):
    change = library.outlines.overrule("red", False)
    visibility = library.outlines.summary("red").visibility
    assert (visibility.visible, visibility.overruled, library.outlines.of("red", image).objects) == (
        False,
        True,
        [],
    )
    library.history.undo(change.id)
    assert library.outlines.of("red", image).objects


def test_outline_follows_a_turned_picture_and_asks_for_a_new_look(library, tmp_path):
    (folder := tmp_path / "more").mkdir()
    picture = Image.fromarray(data.chelsea())
    picture.save(file := folder / "cat.png")
    library.index(folder)
    library.keywords.add("red", [image := library.images.at(file).id])
    library.outlines.rule_out("red", image)
    [before] = library.outlines.paint("red", image, Stroke([(0.2, 0.3)], 0.1)).outlines[0].objects
    picture.transpose(Image.Transpose.ROTATE_90).save(file)
    library.index(folder)
    outline = library.outlines.of("red", image)
    assert (outline.state, library.outlines.summary("red").approved) == ("outdated", 0)
    assert overlap(outline.objects[0].shape.mask(), np.rot90(before.shape.mask())) > 0.9


@pytest.mark.skipif(not sam.is_installed(), reason="The sam extra is not installed")
def test_sam_outlines_a_small_object_at_the_edge_in_close_up(library, tmp_path):
    (folder := tmp_path / "more").mkdir()
    picture = Image.new("RGB", (2400, 1600), "green")
    ImageDraw.Draw(picture).regular_polygon((2370, 500, 24), 3, fill="red")
    picture.save(folder / "speck.png")
    library.index(folder)
    library.keywords.add("red", [image := library.images.at(folder / "speck.png").id])
    true = np.asarray(picture)[..., 0] > 0
    [outline] = library.outlines.draw("red", image, geometry.box_around(true)).outlines
    assert overlap(outline.objects[-1].shape.mask(), true) > 0.9
