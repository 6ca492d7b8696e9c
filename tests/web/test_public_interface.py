"""The calls that other programs rely on. Their names and shapes must not change."""

from io import BytesIO

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

from painted import SIZE, paint, thing_box
from picsom import Library
from picsom.web import create_app

pytestmark = pytest.mark.databases

METHODS = ["refined", "picsom"]


def picture_in(response):
    assert response.status_code == 200
    picture = Image.open(BytesIO(response.content))
    assert response.headers["content-type"] == picture.get_format_mimetype()
    return picture


def mask_in(response):
    mask = picture_in(response)
    assert (mask.format, mask.mode) == ("PNG", "L")
    assert mask.width / mask.height == pytest.approx(SIZE[0] / SIZE[1], rel=0.02)
    return np.asarray(mask.resize(SIZE)) >= 128


def scores_descend(items):
    scores = [item["score"] for item in items]
    return scores == sorted(scores, reverse=True)


def test_status_counts_the_images(api):
    status = api.get("status").json()
    assert (status["ready"], status["images"]) == (True, 120)


def test_images_come_in_pages_with_paths_sizes_and_keywords(api):
    everything = api.get("images", params={"limit": 1000}).json()
    assert everything["total"] == len({item["id"] for item in everything["items"]}) == 120
    item = next(item for item in everything["items"] if item["paths"] == ["grass/red-0.png"])
    assert isinstance(item["id"], str)
    assert (item["width"], item["height"], sorted(item["keywords"])) == (*SIZE, ["grass", "red"])
    page = api.get("images", params={"limit": 7, "offset": 115}).json()
    assert page == {"total": 120, "items": everything["items"][115:]}


def test_thumbnail_is_the_whole_picture(api, library):
    thumbnail = picture_in(api.get(f"images/{library.images.at('grass/red-0.png').id}/thumbnail"))
    assert np.abs(np.asarray(thumbnail.resize(SIZE), float) - np.asarray(paint())).mean() < 8


def test_masks_of_the_leaves_tile_the_picture(api, ids):
    image = ids("red")[0]
    leaves = [s["node"] for s in api.get(f"images/{image}/segments").json()["items"] if not s["children"]]
    masks = [mask_in(api.get(f"images/{image}/segments/{node}/mask")) for node in leaves]
    assert len(masks) > 1
    assert np.mean(np.sum(masks, 0) == 1) > 0.98


def test_unreadable_file_is_a_problem_in_a_library_that_is_not_ready(tmp_path, database):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/notes.jpg").write_text("not a picture")
    with Library(tmp_path / "library", workers=0, database_url=database) as library:
        library.index(tmp_path / "photos", profile="minimal")
        api = TestClient(create_app(library), "http://localhost/api/v1/")
        problems = api.get("problems").json()
        assert (problems["total"], problems["items"][0]["path"]) == (1, "notes.jpg")
        assert problems["items"][0]["reason"]
        assert api.get("status").json()["ready"] is False
        refusal = api.post("queries", json={})
        assert refusal.status_code == 409
        assert "once indexing has made its first maps" in refusal.json()["detail"]


@pytest.mark.parametrize("method", METHODS)
def test_rounds_find_the_wanted_images_and_repeat_none(api, ids, method):
    example, *wanted = ids("red")
    answer = api.post("queries", json={"examples": [{"image": example}], "method": method})
    assert answer.status_code == 201
    query, shown = answer.json()["id"], []
    for _ in range(3):
        results = answer.json()["results"]
        assert len(results) == 20
        assert scores_descend(results)
        page = {result["image"] for result in results}
        shown += page
        marks = {"relevant": list(page & {*wanted}), "nonrelevant": list(page - {*wanted})}
        answer = api.post(f"queries/{query}/rounds", json=marks)
        assert (answer.status_code, answer.json()["id"]) == (200, query)
    assert len({example, *shown}) == 61
    assert len({*shown} & {*wanted}) >= 22  # chance gives 15


def test_every_field_of_a_query_is_optional(api, ids):
    examples = [{"image": ids("red")[0]}]
    bodies = [None, {}, {"method": "picsom"}]
    bodies += [{"examples": examples, "objects": objects} for objects in ("both", "images", "segments")]
    for body in bodies:
        assert len(api.post("queries", json=body).json()["results"]) == 20, body
    assert len(api.post("queries", json={"page_size": 7}).json()["results"]) == 7


def test_query_ends_with_an_empty_round(api):
    first = api.post("queries", json={"page_size": 120}).json()
    assert len(first["results"]) == 120
    assert api.post(f"queries/{first['id']}/rounds", json={}).json()["results"] == []


def test_box_finds_the_thing_on_any_ground(api, library, ids):
    example = {"image": library.images.at("grass/red-0.png").id, "box": thing_box(0)}
    results = api.post("queries", json={"examples": [example]}).json()["results"]
    found = {result["image"] for result in results}
    assert len(found & {*ids("red")}) > len(found & {*ids("grass")})


@pytest.mark.parametrize("method", METHODS)
def test_focus_ranks_the_keywords_images_and_masks_the_thing(api, library, ids, method):
    subject = {"keyword": "red", "method": method}
    focus = api.get("focus", params=subject).json()
    assert focus["total"] == 30
    assert {item["image"] for item in focus["items"]} == {*ids("red")}
    assert scores_descend(focus["items"])
    assert all(item["segments"] and scores_descend(item["segments"]) for item in focus["items"])

    image = library.images.at("grass/red-0.png").id
    best = next(item for item in focus["items"] if item["image"] == image)["segments"][0]["node"]
    thing = np.asarray(paint())[..., 0] > 150
    for mask in (
        mask_in(api.get("focus/mask", params={**subject, "image": image})),
        mask_in(api.get(f"images/{image}/segments/{best}/mask")),
    ):
        assert (mask & thing).sum() > 0.5 * (mask | thing).sum()


def test_hierarchical_keyword_is_listed_by_its_last_name_and_found_by_its_parent(api, library, ids, tmp_path):
    (tmp_path / "more.csv").write_text("path,keyword\ngrass/red-0.png,fruit|apple\n")
    library.keywords.load(tmp_path / "more.csv")
    (image,) = ids("fruit")
    assert sorted(api.get(f"images/{image}").json()["keywords"]) == ["apple", "grass", "red"]
    assert [item["image"] for item in api.get("focus?keyword=fruit").json()["items"]] == [image]


def test_refusals_name_their_cause(api, ids):
    image = ids("red")[0]
    rounds = f"queries/{api.post('queries').json()['id']}/rounds"
    cases = [
        ("images?limit=1001", None, 422, "limit"),
        ("images?offset=-1", None, 422, "offset"),
        ("images/nowhere/thumbnail", None, 404, "nowhere"),
        ("images/no%00where/thumbnail", None, 404, "image"),
        (f"images/{image}/segments/999/mask", None, 404, "999"),
        ("focus", None, 422, "keyword"),
        ("focus?keyword=unicorn", None, 404, "unicorn"),
        ("focus?keyword=red&method=guess", None, 422, "method"),
        ("focus/mask?keyword=red&image=nowhere", None, 404, "nowhere"),
        ("nothing", None, 404, "nothing"),
        ("queries", {"examples": [{"image": "nowhere"}]}, 404, "nowhere"),
        ("queries", {"examples": [{}]}, 422, "example"),
        ("queries", {"examples": [{"image": image, "box": [0.6, 0, 0.4, 1]}]}, 422, "box"),
        ("queries", {"examples": [{"image": image, "box": [0, 0, 1]}]}, 422, "box"),
        ("queries", {"examples": [{"image": image, "bx": [0, 0, 1, 1]}]}, 422, "bx"),
        ("queries", {"method": "guess"}, 422, "method"),
        ("queries", {"objects": "words"}, 422, "objects"),
        ("queries", {"page_size": 0}, 422, "page_size"),
        ("queries", {"pagesize": 5}, 422, "pagesize"),
        ("queries", {"words": "a boat"}, 409, "words"),
        ("queries/nowhere/rounds", {}, 404, "nowhere"),
        ("queries/no%00where/rounds", {}, 404, "query"),
        (rounds, {"relevant": ["nowhere"]}, 404, "nowhere"),
        (rounds, {"relevant": [image], "nonrelevant": [image]}, 422, "both"),
    ]
    for address, body, status, cause in cases:
        refusal = api.request("GET" if body is None else "POST", address, json=body)
        assert (refusal.status_code, cause in refusal.json()["detail"]) == (status, True), refusal.text
