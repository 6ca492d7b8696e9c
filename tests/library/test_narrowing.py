from datetime import date

import pytest
from fastapi.testclient import TestClient

from painted import paint
from painted_files import exiftool
from painted_textures import taken_at
from picsom import Filter, Library
from picsom.errors import InputError, NotFoundError
from picsom.library import view
from picsom.storage import history, keywords, taggings
from picsom.web import create_app

pytestmark = pytest.mark.databases

TIMES = {
    "IMG_0042.jpg": "2024:06:30 23:59:59",
    "DSC01234.jpg": "2024:06:01 00:00:00",
    "trip/Jyväskylä (2).jpg": "1999:12:31 10:00:00",
    "trip/東京タワー.jpg": "",
}
CAMERA, SONY, TOWN, TOWER = TIMES


@pytest.fixture(params=[0, view.FEW], ids=["sorted in memory", "sorted by the database"])
def small(request, tmp_path, database, monkeypatch):
    monkeypatch.setattr(view, "FEW", request.param)
    (tmp_path / "photos/trip").mkdir(parents=True)
    for seed, (name, time) in enumerate(TIMES.items()):
        paint(seed=seed).save(tmp_path / "photos" / name, exif=taken_at(time))
    with Library(tmp_path / "library", workers=0, database_url=database) as library:
        library.index(tmp_path / "photos", profile="minimal")
        yield library


def listed(library, order="path", **conditions):
    return [image.paths[0] for image in library.images.listing(Filter(**conditions), order).items]


def test_text_finds_names_and_captions_as_they_change(small, tmp_path):
    found = {"img_00": [CAMERA], "42": [CAMERA], "1234.JPG": [SONY], "jyvask 2": [TOWN], "タワー": [TOWER]}
    for text, names in (found | {"trip": [], "img dsc": [], "%": [], "heron": []}).items():
        assert listed(small, text=text) == names, text
    exiftool(
        "-overwrite_original",
        "-XMP:Description=A grey heron, fishing",
        "-Artist=Aino",
        tmp_path / "photos" / SONY,
    )
    (tmp_path / "photos" / CAMERA).rename(tmp_path / "photos/renamed.jpg")
    small.index()
    assert [listed(small, text=text) for text in ("fish Heron", "img", "rena")] == [
        [SONY],
        [],
        ["renamed.jpg"],
    ]
    [file] = small.images.details(small.images.at(SONY).id).files
    assert (file.caption, file.creator) == ("A grey heron, fishing", "Aino")


def test_the_untagged_and_the_unchecked_follow_every_edit(small):
    camera, sony = (small.images.at(name).id for name in (CAMERA, SONY))
    assert len(listed(small, untagged=True)) == 4
    small.keywords.add("birds|heron", [camera])
    with history.recording(small._context.catalogue) as change:
        guess = taggings.Decision(
            keywords.find(change.db, "heron").id, small._context.number(sony), True, 0.9
        )
        taggings.decide(change, [guess], source="model")
        change.summary = "Accepted in bulk"
    assert (listed(small, untagged=True), listed(small, unchecked=True)) == ([TOWN, TOWER], [SONY])
    assert listed(small, keywords=("birds",)) == [SONY, CAMERA]
    small.keywords.add("heron", [sony])
    small.keywords.remove("heron", [camera])
    assert (listed(small, untagged=True), listed(small, unchecked=True)) == ([CAMERA, TOWN, TOWER], [])
    small.keywords.delete("birds")
    assert len(listed(small, untagged=True)) == 4
    small.history.undo()
    assert listed(small, without=("birds",)) == listed(small, untagged=True) == [CAMERA, TOWN, TOWER]


def test_the_newest_come_first_and_the_undated_last(small):
    with TestClient(create_app(small), "http://localhost/api/v1/") as api:
        ids = api.get("images/ids", params={"order": "newest", "folder": 1}).json()["items"]
    assert [image.paths[0] for image in small.images.get_many(ids)] == listed(small, "newest") == list(TIMES)
    assert listed(small, taken_from=date(2024, 6, 1), taken_to=date(2024, 6, 30)) == [SONY, CAMERA]


@pytest.mark.parametrize("small", [view.FEW], indirect=True)
def test_a_slip_in_a_filter_is_named(small):
    with pytest.raises(InputError, match="after the last"):
        listed(small, taken_from=date(2024, 2, 1), taken_to=date(2024, 1, 1))
    for slip in ({"under": "Trip"}, {"folder": 7}):
        with pytest.raises(NotFoundError, match=r"no (sub)?folder"):
            listed(small, **slip)
