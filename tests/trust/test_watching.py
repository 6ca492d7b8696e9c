"""Changes that are made while the library is served."""

import os
import shutil
import time

import pytest

from painted import paint
from painted_files import xmp
from picsom import Library
from picsom.indexing import indexer
from picsom.library import Plan


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def listed(library):
    return {path: image.keywords for image in library.images.listing().items for path in image.paths}


@pytest.fixture
def watching(small):
    small.in_background(Plan())
    wait_until(lambda: not small.status().progress)
    return small


def test_changes_are_followed_without_looking_at_other_files(watching, folder, monkeypatch):
    scan, looked_at = indexer.scan, set()

    def noting(*arguments):
        for entry in scan(*arguments):
            looked_at.add(entry.path)
            yield entry

    monkeypatch.setattr(indexer, "scan", noting)
    (folder / "sub").rename(folder / "moved")
    paint(seed=7).save(folder / "moved" / "new.png")
    (folder / "a.xmp").write_bytes(xmp(dc_subject=["cat"]))
    expected = {"a.png": ["cat"], "b.png": [], "moved/c.png": [], "moved/new.png": []}
    wait_until(lambda: listed(watching) == expected and not watching.status().progress)
    assert watching.status().images == 4
    assert looked_at == {"a.png", "moved/c.png", "moved/new.png"}


def test_a_name_that_is_not_utf8_does_not_end_the_watching(watching, folder):
    paint(seed=7).save(folder / os.fsdecode(b"caf\xe9.png"))
    wait_until(lambda: len(listed(watching)) == 4)
    paint(seed=8).save(folder / "later.png")
    wait_until(lambda: "later.png" in listed(watching))


def test_a_returning_folder_is_found_by_the_regular_rescan(small, folder):
    away = shutil.move(folder, folder.with_name("away"))
    with Library(small.settings.library, workers=0, rescan_seconds=0.05) as library:
        library.in_background(Plan())
        wait_until(lambda: library.status().offline)
        paint(seed=7).save(away / "new.png")
        shutil.move(away, folder)
        wait_until(lambda: library.status().images == 4 and not library.status().offline)
