"""Changes that are made while the library is served."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from painted import paint
from painted_files import xmp
from picsom import Library
from picsom.indexing import indexer
from picsom.library import Plan
from picsom.library.indexing import watching as watcher
from picsom.web import create_app


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def listed(library):
    return {path: image.keywords for image in library.images.listing().items for path in image.paths}


@pytest.fixture
def watching(small, monkeypatch):
    monkeypatch.setattr(watcher, "FOLDER_SECONDS", 0.05)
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


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_a_folder_is_unplugged_and_returns_while_the_server_runs(watching, folder, leaves_a_mount_point):
    image = watching.images.at("a.png").id
    with TestClient(create_app(watching), "http://localhost/api/v1/") as api:
        away = shutil.move(folder, folder.with_name("away"))
        if leaves_a_mount_point:
            folder.mkdir()
        wait_until(lambda: api.get("status").json()["offline"] == [str(folder)])
        assert api.get("images").json()["total"] == 3
        assert api.get(f"images/{image}/picture").headers["content-type"] == "image/jpeg"
        api.post("keywords/add", json={"keyword": "cat", "images": [image]}).raise_for_status()

        paint(seed=7).save(away / "new.png")
        away.replace(folder)
        wait_until(lambda: "new.png" in listed(watching) and not api.get("status").json()["offline"])
    paint(seed=8).save(folder / "sub" / "later.png")
    wait_until(lambda: "sub/later.png" in listed(watching))
    assert listed(watching)["a.png"] == ["cat"]


def test_a_folder_that_another_process_adds_is_watched(watching, tmp_path):
    (more := tmp_path / "more").mkdir()
    paint(seed=7).save(more / "first.png")
    with Library(watching.settings.library, workers=0) as other:
        other.index(more)
    paint(seed=8).save(more / "second.png")
    wait_until(lambda: "second.png" in listed(watching) and not watching.status().progress)
    paint(seed=9).save(more / "third.png")
    wait_until(lambda: "third.png" in listed(watching))


LISTENER = """
import os, platform, queue, sys
from pathlib import Path
from picsom.files.notices import Notices

if not os.geteuid():
    os.setuid(65534)  # nothing is unreadable to root
root, heard = Path(sys.argv[1], "photos"), queue.Queue()
for name in "abcdefgh":
    (root / name).mkdir(parents=True, mode=0 if name in "be" else 0o700)
Notices(Path("/library"), heard.put).follow([root])

def hear(paths):
    for path in paths:
        path.touch()
    while paths:
        paths -= heard.get(timeout=20) or set()

hear({root / name / "a.jpg" for name in "acdfgh"})
(root / "new").mkdir()
while heard.get(timeout=20) is not None:
    pass
hear({root / "new" / "a.jpg"})
os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems watch a tree as a whole")
def test_an_unreadable_subfolder_does_not_silence_the_others():
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o777)
        subprocess.run([sys.executable, "-c", LISTENER, scratch], check=True, timeout=60)
