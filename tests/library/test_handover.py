"""Keywords go out to other programs, and come back whole."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

from painted_files import exiftool, xmp
from painted_textures import save_dng, taken_at, texture
from picsom import Example, Filter, Library
from picsom.errors import ConflictError, InputError
from picsom.library import Selection
from picsom.web import create_app

TREE = {
    "a.jpg": ["Fauna|Canidae|jackal", "Places|Turkey"],
    "b.png": ["Birds|turkey", "Gear|AC/DC adapter", "Jyväskylä"],
    "IMG.dng": ["mosaic"],
    "IMG.jpg": ["another subject"],
    "sub/c.gif": ["Fauna|Canidae", "Turku, Finland"],
}


@pytest.fixture
def tagged(tmp_path):
    (tmp_path / "photos/sub").mkdir(parents=True)
    for seed, name in enumerate(TREE):
        if name.endswith(".dng"):
            save_dng(tmp_path / "photos" / name, texture(seed))
        else:
            texture(seed).save(tmp_path / "photos" / name, exif=taken_at(f"2024:06:01 12:00:0{seed}"))
    (tmp_path / "photos/clip.MP4").touch()
    with Library(tmp_path / "library", workers=0) as library:
        assert library.index(tmp_path / "photos", profile="minimal").skipped == {".mp4": 1}
        for name, keywords in TREE.items():
            for keyword in keywords:
                library.keywords.add(keyword, [library.images.at(name).id])
        yield library


def rows_of(library, *selection):
    text = b"".join(library.exports.download("csv", *selection).chunks).decode("utf-8-sig")
    return sorted(map(tuple, list(csv.reader(text.splitlines()))[1:]))


def read(path, *tags):
    [found] = json.loads(exiftool("-use", "MWG", "-json", *(f"-{tag}" for tag in tags), path))
    return [set(np.atleast_1d(found.get(tag.rpartition(":")[2], []))) - {""} for tag in tags]


@pytest.mark.parametrize("way", ["tagged", "sidecars", "csv"])
def test_the_tree_arrives_whole_in_a_fresh_library(tagged, tmp_path, way):
    folder, sheet = tmp_path / "photos", None
    if way == "tagged":
        outcome = tagged.exports.write("tagged", folder := tmp_path / "out")
        assert np.array_equal(Image.open(folder / "a.jpg"), Image.open(tmp_path / "photos/a.jpg"))
    elif way == "sidecars":
        outcome = tagged.exports.write_sidecars()
    else:
        every = Selection(columns=["taken", "position", "source", "probability"])
        outcome = tagged.exports.write("csv", sheet := tmp_path / "out.csv", every)
    assert outcome.left_out == []
    if way != "csv":
        holder = folder / ("a.jpg" if way == "tagged" else "a.jpg.xmp")
        flat, lightroom, digikam = read(holder, "MWG:Keywords", "HierarchicalSubject", "TagsList")
        assert flat >= {"jackal", "Turkey"}
        assert (lightroom, digikam) == (set(TREE["a.jpg"]), {"Fauna/Canidae/jackal", "Places/Turkey"})
    with Library(tmp_path / "fresh", workers=0) as fresh:
        fresh.index(folder, profile="minimal", keywords=sheet)
        assert rows_of(fresh) == sorted((name, keyword) for name in TREE for keyword in TREE[name])


def test_corrections_reach_every_sidecar_of_a_picture_and_spare_what_others_wrote(tagged, tmp_path):
    photos = tmp_path / "photos"
    shutil.copy(photos / "a.jpg", photos / "sub/copy.jpg")
    (photos / "a.jpg.xmp").write_bytes(xmp(dc_subject=["theirs"]))
    tagged.index()
    tagged.exports.write_sidecars()
    tagged.index()
    tagged.keywords.rename("jackal", "Fauna|Canidae|wolf")
    for keyword in ("Places|Turkey", "theirs", "mosaic"):
        tagged.keywords.remove(keyword)
    tagged.exports.write_sidecars()
    assert [read(photos / name, "Subject")[0] for name in ("a.jpg.xmp", "sub/copy.jpg.xmp", "IMG.xmp")] == [
        {"theirs", "wolf"},
        {"wolf"},
        set(),
    ]
    tagged.index()
    assert tagged.images.at("a.jpg").keywords == ["wolf"]


def test_no_sidecar_is_written_for_a_picture_that_took_a_path_since_the_last_scan(tagged, tmp_path):
    texture(9).save(tmp_path / "photos/a.jpg")
    [line] = tagged.exports.write_sidecars().left_out
    assert line.startswith("a.jpg: The file is offline, or has changed")
    assert not (tmp_path / "photos/a.jpg.xmp").exists()


def test_a_csv_can_say_when_and_by_what(tagged):
    assert rows_of(tagged, Selection(["jackal"], columns=["taken", "source"]))[0] == (
        "a.jpg",
        "Fauna|Canidae|jackal",
        "2024-06-01 12:00:00",
        "person",
    )
    with pytest.raises(InputError, match="no column 'size'"):
        tagged.exports.download("csv", Selection(columns=["size"]))


def test_downloads_are_named_after_what_they_hold(tagged):
    query = tagged.queries.start([Example(tagged.images.at("a.jpg").id)], name="Jackals").query
    selections = (
        Selection(),
        Selection(query=query),
        Selection(["mosaic"]),
        Selection(filter=Filter(under="sub")),
    )
    assert [tagged.exports.download("csv", each).name for each in selections] == [
        f"{subject}-csv.csv" for subject in ("photos", "Jackals", "mosaic", "sub")
    ]


def test_a_browser_can_export_its_selection(tagged):
    ids = [tagged.images.at(name).id for name in ("b.png", "a.jpg")]
    with TestClient(create_app(tagged), "http://localhost") as client:
        prepared = client.post("/api/v1/exports/paths", json={"images": ids}).json()
        for _ in range(2):
            assert [Path(line).name for line in client.get(prepared["url"]).text.split()] == [
                "b.png",
                "a.jpg",
            ]
        progress = client.get(f"/api/v1/exports/progress/{prepared['token']}").json()
        assert progress == {"done": 2, "total": 2, "left_out": 0}
        assert client.post("/api/v1/exports/paths", json={"images": []}).is_client_error


def test_a_backup_is_not_written_over(tagged, tmp_path):
    tagged.backup(tmp_path / "picsom.backup")
    with pytest.raises(ConflictError, match="not written over"):
        tagged.exports.write("csv", tmp_path / "picsom.backup")


def test_a_notebook_shows_results_as_pictures(tagged):
    image = tagged.images.at("a.jpg")
    shown = image, tagged.images.listing(), tagged.queries.search([Example(image.id)])
    assert [each._repr_html_().count('<img src="data:image/jpeg') for each in shown] == [1, 5, 4]
    assert tagged.keywords.listing()._repr_html_() is None
