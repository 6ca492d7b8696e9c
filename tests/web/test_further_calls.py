"""What the pages need beyond the public interface, where the route does more than pass a call on."""

import pytest


def images_of(answer):
    return [result["image"] for result in answer.json()["results"]]


@pytest.mark.databases
def test_preview_is_the_next_round_and_a_repeated_submit_skips_none(api, ids):
    first = api.post("queries", json={"examples": [{"image": ids("red")[0]}]})
    query = first.headers["location"]
    api.post(f"{query}/marks", json={"relevant": images_of(first)[:3]})
    preview = images_of(api.get(f"{query}/preview?reject_rest=true"))
    assert api.get(query).json()["current"]["number"] == 1
    for _ in range(2):
        assert images_of(api.post(f"{query}/rounds", json={"after": 1, "reject_rest": True})) == preview
    for _ in range(2):
        assert images_of(api.delete(f"{query}/rounds/2")) == images_of(first)


def test_focus_is_set_against_a_keyword_or_a_folder(api, library):
    space = next(found.space for found in library.maps.listing() if found.kind == "segments")

    def background(**chosen):
        subject = {"keyword": "red", "space": space, "level": 0}
        return api.get("focus/surfaces", params=subject | chosen).json()["background"]

    assert background(background="water") == background(background_under="water") != background()


def test_download_is_named_after_a_keyword_of_any_letters(api, ids):
    keyword = 'kesä "1"; x'
    api.post("keywords/add", json={"keyword": keyword, "images": ids("red")[:2]})
    download = api.get("exports/paths", params={"any_of": keyword})
    assert len(download.text.splitlines()) == 2
    kind, name = download.headers["content-disposition"].split("; ")
    assert kind == "attachment"
    assert name.startswith("filename*=UTF-8''kes%C3%A4")
