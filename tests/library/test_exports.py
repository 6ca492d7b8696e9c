import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from painted import THINGS, paint, thing_box
from painted_files import exiftool, xmp
from picsom import Library
from picsom.errors import InputError, NotFoundError
from picsom.library import Example, Filter, Mark, QueryOptions, Selection

RED_ON_GRASS = Selection(["red"], filter=Filter(under="grass"))


def downloaded(library, kind, *selection):
    return b"".join(library.exports.download(kind, *selection).chunks)


def unzipped(library, kind, *selection):
    archive = zipfile.ZipFile(io.BytesIO(downloaded(library, kind, *selection)))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def two_folders(tmp_path):
    """Each holds a different IMG_1.jpg, with the keyword "kept"."""
    with Library(tmp_path / "library", workers=0) as library:
        for seed, folder in enumerate([tmp_path / "one", tmp_path / "two"]):
            folder.mkdir()
            paint(seed=seed).save(folder / "IMG_1.jpg")
            library.index(folder, profile="minimal")
        library.keywords.add("kept", [image.id for image in library.images.listing().items])
        yield library


def test_a_path_list_holds_the_selection(library, photos):
    listed = downloaded(library, "paths", RED_ON_GRASS).decode().splitlines()
    assert list(map(Path, listed)) == sorted(photos.glob("grass/red-*"))


def test_a_query_exports_what_it_found(library):
    example = library.images.listing(limit=1).items[0]
    first = library.queries.start([Example(example.id)], QueryOptions(method="picsom"))
    yes, no = (result.image for result in first.results[:2])
    library.queries.mark(first.query, [Mark(yes, True), Mark(no, False)])
    listed = downloaded(library, "paths", Selection(query=first.query)).decode().splitlines()
    assert [library.images.at(path).id for path in listed] == [example.id, yes]


def test_a_csv_reads_back_into_another_library(two_folders, tmp_path):
    first = two_folders.images.listing().items[0].id
    for keyword in ("=1+1", "a;b", "Turku, Finland"):
        two_folders.keywords.add(keyword, [first])
    two_folders.exports.write("csv", tmp_path / "out.csv")
    with Library(tmp_path / "other", workers=0) as other:
        other.index(tmp_path / "one", profile="minimal")
        assert other.index(tmp_path / "two", keywords=tmp_path / "out.csv").keywords.unmatched == []
        assert other.images.listing().items == two_folders.images.listing().items


def test_copies_are_the_originals_bytes(library, photos, tmp_path):
    originals = {f"grass/{path.name}": path.read_bytes() for path in photos.glob("grass/red-*")}
    assert unzipped(library, "copies", RED_ON_GRASS) == originals
    library.exports.write("copies", tmp_path / "out", RED_ON_GRASS)
    assert {name: (tmp_path / "out" / name).read_bytes() for name in originals} == originals


def test_equal_names_from_two_folders_are_both_copied(two_folders):
    assert unzipped(two_folders, "copies").keys() == {"IMG_1.jpg", "IMG_1 (2).jpg"}


@pytest.mark.parametrize("kind", ["copies", "xmp"])
def test_an_offline_picture_is_named_in_the_download(two_folders, tmp_path, kind):
    shutil.rmtree(tmp_path / "two")
    members = unzipped(two_folders, kind)
    assert len(members) == 2
    assert b"IMG_1.jpg: The file is offline" in members["left-out.txt"]


def test_sidecars_gain_keywords_and_originals_are_untouched(two_folders, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.glob("*/*.jpg")}
    (tmp_path / "one/IMG_1.xmp").write_bytes(xmp('xmp:Rating="4"', dc_subject=["old"]))
    assert two_folders.exports.write_sidecars().left_out == []
    one, two = json.loads(exiftool("-json", tmp_path / "one/IMG_1.xmp", tmp_path / "two/IMG_1.jpg.xmp"))
    assert (one["Subject"], one["Rating"], two["Subject"]) == (["old", "kept"], 4, "kept")
    assert {path: path.read_bytes() for path in before} == before


def test_a_damaged_sidecar_is_left_alone_and_stops_no_other(two_folders, tmp_path):
    (tmp_path / "one/IMG_1.xmp").write_bytes(b"<x:xmpmeta")
    [line] = two_folders.exports.write_sidecars().left_out
    assert "IMG_1.xmp is left as it is" in line
    assert (tmp_path / "one/IMG_1.xmp").read_bytes() == b"<x:xmpmeta"
    assert (tmp_path / "two/IMG_1.jpg.xmp").exists()


def test_coco_boxes_are_where_the_things_were_painted(library, tmp_path):
    library.exports.write("coco", tmp_path / "coco.json", Selection(["RED", "yellow"]))
    coco = COCO(tmp_path / "coco.json")
    assert [category["name"] for category in coco.cats.values()] == ["red", "yellow"]
    errors = []
    for annotation in coco.anns.values():
        image = coco.imgs[annotation["image_id"]]
        thing, seed = Path(image["file_name"]).stem.split("-")
        assert coco.cats[annotation["category_id"]]["name"] == thing
        left, top, width, height = np.divide(annotation["bbox"], [image["width"], image["height"]] * 2)
        errors.append(
            np.abs(np.subtract((left, top, left + width, top + height), thing_box(int(seed)))).max()
        )
    assert len(errors) == 60
    assert np.median(errors) < 0.1


def test_masks_and_cut_outs_show_the_keyword(library, photos):
    masks, cut_outs = (unzipped(library, kind, RED_ON_GRASS) for kind in ("masks", "cutouts"))
    assert (
        masks.keys() == cut_outs.keys() == {f"red/grass/{path.name}" for path in photos.glob("grass/red-*")}
    )
    colours = []
    for name, content in masks.items():
        mask, cut_out = (
            np.asarray(Image.open(io.BytesIO(content))),
            np.asarray(Image.open(io.BytesIO(cut_outs[name]))),
        )
        inside = np.asarray(Image.open(photos / name.removeprefix("red/")))[mask == 255]
        assert np.array_equal(cut_out[cut_out[..., 3] == 255, :3], inside)
        colours.append(inside.mean(0))
    assert np.abs(np.median(colours, 0) - THINGS["red"]).max() < 40


def test_a_keyword_cannot_lead_out_of_the_folder(library, tmp_path):
    library.keywords.rename("red", "../../red")
    library.exports.write("masks", tmp_path / "a/out", Selection(["../../red"]))
    assert [path.name for path in (tmp_path / "a/out").iterdir()] == ["_._.._red"]


@pytest.mark.parametrize(
    ("kind", "selection", "error", "message"),
    [
        ("masks", Selection(), InputError, "name one"),
        ("csv", Selection(["unicorn"]), NotFoundError, "unicorn"),
        ("csv", Selection(query="nothing"), NotFoundError, "nothing"),
        ("csv", Selection(filter=Filter(under="sky")), NotFoundError, "no subfolder"),
        ("csv", Selection(["grass"], filter=Filter(under="soil")), InputError, "nothing to export"),
        ("pdf", Selection(), InputError, "no export format"),
    ],
)
def test_a_download_fails_before_it_starts(library, kind, selection, error, message):
    with pytest.raises(error, match=message):
        library.exports.download(kind, selection)


def test_the_catalogue_is_not_written_over(library):
    with pytest.raises(InputError, match="own data"):
        library.exports.write("csv", library.settings.library / "catalogue.sqlite")


def test_vectors_are_the_same_in_any_library(library, photos, tmp_path):
    with Library(tmp_path / "other", workers=0) as other:
        other.index(photos / "soil", profile="minimal")
        other.exports.write_vectors(tmp_path / "soil.npz")
    library.exports.write_vectors(tmp_path / "all.npz")
    with np.load(tmp_path / "all.npz") as every, np.load(tmp_path / "soil.npz") as soil:
        by_path = dict(zip(every["paths"].tolist(), every["vectors"], strict=True))
        assert (len(by_path), soil["vectors"].dtype) == (120, np.float32)
        assert np.array_equal(soil["vectors"], [by_path[f"soil/{path}"] for path in soil["paths"]])
        assert len(np.unique(soil["vectors"], axis=0)) == 40
