"""Input past each limit is refused with little memory, and every limit is in the manual."""

import json
import os
import re
import resource
from contextlib import contextmanager
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from painted import paint
from painted_files import claiming, xmp
from picsom import limits
from picsom.errors import LimitError
from picsom.files.decoding import decode
from picsom.files.keyword_files import read_keyword_file
from picsom.files.metadata import read_metadata
from picsom.web import create_app

SPARE_BYTES = 200 * limits.MEGABYTE
ACCENTS = "a" + "\u0301\u0316" * 500_000


@contextmanager
def little_memory():
    if not (status := Path("/proc/self/status")).exists():
        pytest.skip("the memory in use is known only on Linux")
    in_use = int(re.search(r"VmData:\s*(\d+)", status.read_text())[1]) * 1024
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (in_use + SPARE_BYTES, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def past(limit):
    """The width and height of a square with too many pixels."""
    return (int(limit**0.5) + 1,) * 2


def test_the_memory_cap_holds():
    with little_memory(), pytest.raises(MemoryError):
        bytearray(2 * SPARE_BYTES)


@pytest.mark.parametrize(
    ("kind", "options", "limit"),
    [
        ("JPEG", {}, limits.MAX_PIXELS),
        ("JPEG", {"progressive": True}, limits.MAX_DECODED_PIXELS),
        ("PNG", {}, limits.MAX_DECODED_PIXELS),
    ],
)
def test_too_many_pixels(tmp_path, kind, options, limit):
    (tmp_path / "a.jpg").write_bytes(claiming(kind, *past(limit), **options))
    with little_memory(), pytest.raises(LimitError, match=f"limit of {limit:,}"):
        decode(tmp_path / "a.jpg", 400)


@pytest.mark.parametrize(
    ("packet", "size", "note"),
    [
        (xmp(), 1000 * limits.MAX_METADATA_BYTES, "limit of 8 MB"),
        (xmp(dc_subject=[ACCENTS]), 0, "limit of 200 characters"),
        (xmp(lr_hierarchicalSubject=["a|" * 100_000]), 0, "limit of 20"),
        (xmp(dc_subject=map(str, range(100_000))), 0, "limit of 1,000"),
        (b'<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><x>&b;</x>', 0, "damaged"),
    ],
    ids=["size", "length", "depth", "number", "entities"],
)
def test_too_much_metadata(tmp_path, packet, size, note):
    paint().save(tmp_path / "a.png")
    (tmp_path / "a.xmp").write_bytes(packet)
    os.truncate(tmp_path / "a.xmp", size or len(packet))
    with little_memory():
        assert note in read_metadata(tmp_path / "a.png").notes[0]


@pytest.mark.parametrize(
    ("path", "size"), [("a.jpg", limits.MAX_KEYWORD_FILE_BYTES + 1), (ACCENTS, 0)], ids=["size", "path"]
)
def test_too_much_in_a_keyword_file(tmp_path, path, size):
    coco = {
        "images": [{"id": 1, "file_name": path}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [{"image_id": 1, "category_id": 1}],
    }
    written = (tmp_path / "a.json").write_text(json.dumps(coco))
    os.truncate(tmp_path / "a.json", size or written)
    with little_memory(), pytest.raises(LimitError, match="limit"):
        read_keyword_file(tmp_path / "a.json")


def test_too_much_in_a_request(library):
    image = library.images.listing(limit=1).items[0].id
    rounds = f"queries/{library.queries.start().query}/rounds"
    upload = {"file": claiming("PNG", *past(limits.MAX_UPLOAD_PIXELS))}
    with TestClient(create_app(library), "http://localhost/api/v1/") as api, little_memory():
        answers = {
            limits.MAX_LIST_ITEMS: api.get("images", params={"limit": limits.MAX_LIST_ITEMS + 1}),
            limits.MAX_PAGE_SIZE: api.post("queries", json={"page_size": limits.MAX_PAGE_SIZE + 1}),
            limits.MAX_EXAMPLES: api.post(
                "queries", json={"examples": [{"image": image}] * (limits.MAX_EXAMPLES + 1)}
            ),
            limits.MAX_MARKS: api.post(
                rounds, json={"relevant": [image] * limits.MAX_MARKS, "nonrelevant": [image]}
            ),
            limits.MAX_KEYWORD_LENGTH: api.post(
                "keywords/add", json={"keyword": "x" * (limits.MAX_KEYWORD_LENGTH + 1), "images": [image]}
            ),
            limits.MAX_UPLOAD_PIXELS: api.post("uploads", files=upload),
            limits.MAX_REQUEST_BYTES // limits.MEGABYTE: api.post(
                rounds, content=bytes(limits.MAX_REQUEST_BYTES + 1)
            ),
        }
    for limit, answer in answers.items():
        assert answer.is_client_error
        assert str(limit) in answer.json()["detail"].replace(",", "")


def test_every_limit_is_documented_with_its_value():
    page = (Path(__file__).parents[2] / "docs" / "security.md").read_text()
    documented = dict(re.findall(r"^\| `(MAX_\w+)` \| ([^|]+) \|", page, re.MULTILINE))
    assert documented == {
        name: f"{value // limits.MEGABYTE} MB" if name.endswith("_BYTES") else f"{value:,}"
        for name, value in vars(limits).items()
        if name.startswith("MAX_")
    }
