"""Exports, from the command line and over HTTP, as exiftool and pycocotools read them."""

import json
import shutil
from functools import partial

import pytest
from fastapi.testclient import TestClient
from pycocotools import mask
from pycocotools.coco import COCO
from typer.testing import CliRunner

from painted_files import exiftool
from picsom.cli import app
from picsom.web import create_app


def by_command(library, kind, out):
    where = ["--out", str(out), "--library", str(library.settings.library)]
    assert (
        CliRunner().invoke(app, ["export", kind, "--keyword", "red", "--under", "soil", *where]).exit_code
        == 0
    )


def by_http(library, kind, out):
    with TestClient(create_app(library), "http://localhost") as client:
        answer = client.get(f"/api/v1/exports/{kind}", params={"any_of": "red", "under": "soil"})
    out.write_bytes(answer.raise_for_status().content)


@pytest.fixture(params=[by_command, by_http])
def export(request, library):
    return partial(request.param, library)


def test_exiftool_reads_the_sidecars(export, library, tmp_path):
    library.keywords.rename("soil", "=<Järvi & 写真>")
    export("xmp", tmp_path / "out.zip")
    shutil.unpack_archive(tmp_path / "out.zip", tmp_path / "out")
    read = json.loads(exiftool("-json", "-r", "-Subject", "-Warning", tmp_path / "out"))
    assert [(each["Subject"], each.get("Warning")) for each in read] == [
        (["=<Järvi & 写真>", "red"], None)
    ] * 10


def test_pycocotools_reads_the_masks(export, tmp_path):
    export("coco", tmp_path / "out.json")
    coco = COCO(tmp_path / "out.json")
    assert len({each["image_id"] for each in coco.anns.values()}) == 10
    for each in coco.anns.values():
        assert mask.area(coco.annToRLE(each)) == pytest.approx(each["area"], rel=0.05)
        assert mask.toBbox(coco.annToRLE(each)).tolist() == pytest.approx(each["bbox"], abs=1)
