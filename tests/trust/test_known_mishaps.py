"""What people report against similar tools, where no other test file covers it."""

import shutil
from contextlib import closing
from dataclasses import replace
from itertools import product
from threading import Event

import pytest
from fastapi.testclient import TestClient

from painted import GROUNDS, THINGS, paint
from picsom import Example, Library
from picsom.indexing import profiles, progress, training, worker_pool
from picsom.web import create_app


@pytest.mark.parametrize("mount_point", ["stays", "goes"])
def test_an_unmounted_folder_can_still_be_searched_and_viewed(small, folder, mount_point):
    image = small.images.at("a.png").id
    shutil.rmtree(folder)
    if mount_point == "stays":
        folder.mkdir()
    report = small.index(folder)
    assert (report.offline, report.images, report.gone) == ([str(folder)], 3, 0)
    assert not small.images.get(image).online
    assert len(small.queries.search([Example(image)]).results) == 2
    assert small.images.picture(image).startswith(b"\xff\xd8")


def test_originals_are_never_rewritten(small, folder, tmp_path):
    def state():
        return {path: path.stat().st_ctime_ns for path in folder.rglob("*")}

    before = state()
    small.keywords.add("cat", [image.id for image in small.images.listing().items])
    small.keywords.rename("cat", "dog")
    small.index(folder_keywords=True)
    for kind in ("copies", "xmp"):
        small.exports.write(kind, tmp_path / kind)
    small.remove_folder(folder)
    assert state() == before


def test_an_interrupted_run_does_not_start_over(folder, tmp_path, monkeypatch):
    def interrupt(progress):
        if progress.stage == "Reading pictures" and progress.done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(progress, "STEP_IMAGES", 1)
    with Library(tmp_path / "new", workers=0) as library:
        with pytest.raises(KeyboardInterrupt):
            library.index(folder, profile="minimal", report=interrupt)
        report = library.index(folder)
        assert (report.read, report.images, library.status().ready) == (1, 3, True)


def test_workers_do_not_run_far_ahead_of_what_is_stored(small):
    waiting = iter(range(1000))
    with closing(worker_pool.WorkerPool(small.settings, Event())) as workers:
        next(workers.map(abs, waiting))
    assert next(waiting) <= worker_pool.BATCHES_FOR_EACH_WORKER


def test_a_changed_model_is_noticed_and_keywords_outlive_the_rebuild(small, monkeypatch):
    small.keywords.add("cat", [small.images.at("a.png").id])
    monkeypatch.setitem(profiles.PROFILES, "minimal", replace(profiles.PROFILES["minimal"], decoded_side=80))
    with Library(small.settings.library, workers=0) as library:
        assert "another model" in library.status().error
        assert library.index().described == 3
        assert (library.status().error, library.images.at("a.png").keywords) == (None, ["cat"])


def test_a_failure_names_its_file_until_it_is_mended(small, folder):
    whole = (folder / "b.png").read_bytes()
    (folder / "sub" / "half.png").write_bytes(whole[:100])
    with TestClient(create_app(small), "http://localhost/api/v1/") as api:
        small.index()
        [problem] = api.get("problems").json()["items"]
        assert (problem["path"], "damaged" in problem["reason"]) == ("sub/half.png", True)
        (folder / "sub" / "half.png").write_bytes(whole)
        small.index()
        assert api.get("problems").json()["total"] == 0


@pytest.mark.parametrize("is_different", [False, True])
def test_a_small_folder_has_the_maps_trained_again_only_if_it_is_very_different(
    library, tmp_path, monkeypatch, is_different
):
    (tmp_path / "more").mkdir()
    for seed, scene in enumerate(list(product(THINGS, GROUNDS)) * 3, 1000):
        picture = paint(*scene, seed)
        (picture.point(lambda level: level // 8) if is_different else picture).save(
            tmp_path / f"more/{seed}.png"
        )
    monkeypatch.setattr(training, "GROWTH_AT_REST", 2)
    stages = set()
    library.index(tmp_path / "more", report=lambda progress: stages.add(progress.stage))
    assert ("Training maps" in stages) == is_different
