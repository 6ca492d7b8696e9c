import json
import shutil

import numpy as np
import pytest
import yaml
from PIL import ExifTags, Image, ImageDraw

from painted import SIZE, paint
from picsom import Library
from picsom.errors import InputError
from picsom.files.shapes import union
from picsom.library import Filter, FocusOptions, Selection, Stroke

FROM_UPRIGHT = [None, 0, 3, 1, 5, 2, 6, 4]
"""The transposition that EXIF orientations 1 to 8 undo."""


def is_red(file):
    """By the pixels as they lie in the file, whatever its EXIF says."""
    with Image.open(file) as picture:
        red, green, _ = np.moveaxis(np.asarray(picture.convert("RGB"), int), 2, 0)
    return red - green > 60


def filled(line, shape):
    mask = Image.new("1", shape[::-1])
    corners = np.array(line.split()[1:], float).reshape(-1, 2) * shape[::-1] - 0.5
    ImageDraw.Draw(mask).polygon(corners.round().ravel().tolist(), 1)
    return np.asarray(mask)


def test_yolo_pictures_agree_with_their_polygons_whatever_their_orientation(indexed, tmp_path):
    (folder := tmp_path / "turned" / "images").mkdir(parents=True)
    for orientation, turn in enumerate(FROM_UPRIGHT, 1):
        picture, exif = paint("red", "grass", 500 + orientation), Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        # Pairs of files share a stem.
        name = f"{orientation // 2}.{'jpg' if orientation % 2 else 'png'}"
        (picture if turn is None else picture.transpose(turn)).save(folder / name, exif=exif, quality=95)
    keyword = 'red: "ball" #1 🔴'
    with Library(shutil.copytree(indexed, tmp_path / "library"), workers=0) as library:
        library.index(folder.parent)
        library.keywords.add("red", [library.images.at(file).id for file in folder.iterdir()])
        library.keywords.rename("red", keyword)
        selection = Selection(["yellow", keyword], filter=Filter(under="images"))
        assert library.exports.write("yolo", tmp_path / "yolo", selection).left_out == []

    out = tmp_path / "yolo"
    data = yaml.safe_load((out / "data.yaml").read_text())
    assert data["names"] == {0: "yellow", 1: keyword}
    pictures = {file for split in ("train", "val") for file in (out / data[split]).iterdir()}
    assert len(pictures) == len(list(out.glob("labels/*/*.txt"))) == 8
    assert (folder / "0.jpg").read_bytes() in [file.read_bytes() for file in pictures]
    for file in pictures:
        [line] = (out / "labels" / file.parent.name / f"{file.stem}.txt").read_text().splitlines()
        true = is_red(file)
        with Image.open(file) as picture:
            assert (picture.size, picture.getexif().get(ExifTags.Base.Orientation, 1)) == (SIZE, 1)
        assert line.startswith("1 ")
        assert (filled(line, true.shape) & true).sum() / (filled(line, true.shape) | true).sum() > 0.8


@pytest.fixture
def checked(library):
    """One picture with two approved objects, and one in which the keyword is ruled out."""
    two, none = (library.images.at(path).id for path in ("grass/red-0.png", "water/red-1.png"))
    library.outlines.paint("red", two, Stroke([(0.95, 0.05)], 0.04))
    library.outlines.approve("red", {two: None})
    library.outlines.rule_out("red", none)


@pytest.mark.usefixtures("checked")
def test_approved_outlines_are_exported_alone_and_an_empty_one_is_no_fault(library, tmp_path):
    selection = Selection(["red", "grass"], approved=True)
    for kind in "coco", "masks", "cutouts", "yolo":
        assert library.exports.write(kind, tmp_path / kind, selection).left_out == []
    book = json.loads((tmp_path / "coco").read_text())
    assert [image["file_name"] for image in book["images"]] == ["grass/red-0.png", "water/red-1.png"]
    assert [(one["image_id"], one["category_id"], "score" in one) for one in book["annotations"]] == [
        (1, 1, False)
    ] * 2
    assert not np.asarray(Image.open(tmp_path / "masks/red/water/red-1.png")).any()
    assert [file.name for file in (tmp_path / "cutouts").rglob("*.png")] == ["red-0.png"]
    assert sorted(len(file.read_text().splitlines()) for file in tmp_path.glob("yolo/labels/*/*")) == [0, 2]


def test_export_of_approved_outlines_says_when_there_are_none(library):
    with pytest.raises(InputError, match="no picture with an approved outline"):
        library.exports.download("coco", Selection(["red"], approved=True))


@pytest.mark.usefixtures("checked")
@pytest.mark.parametrize("method", ["refined", "picsom"])
def test_exported_masks_are_those_that_are_shown(library, tmp_path, method):
    library.exports.write("masks", tmp_path / "out", Selection(["red"], method=method))
    for path in "grass/red-0.png", "water/red-1.png", "soil/red-2.png":
        shown = library.outlines.of("red", library.images.at(path).id, FocusOptions(method), full_size=True)
        exported = np.asarray(Image.open(tmp_path / "out/red" / path))
        assert np.array_equal(exported, 255 * union([one.shape for one in shown.objects], SIZE))
        assert exported.any() == (method == "picsom" or "water" not in path)
