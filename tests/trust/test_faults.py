"""Each fault gives a clear message and a library that still opens, and work resumes."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from painted import paint
from picsom import Example, Library
from picsom.errors import ConflictError, InputError, PicsomError, StorageError
from picsom.indexing import reading

KILLS = int(os.environ.get("TEST_KILLS", "8"))


def ranking(library):
    return library.queries.search([Example(library.images.at("a.png").id)]).results


def test_kills_lose_no_acknowledged_write_and_leave_no_trace(tmp_path):
    here = Path(__file__).parent
    trials = subprocess.run(
        [sys.executable, here / "kill_trials.py", tmp_path, str(KILLS)],
        env=os.environ | {"PYTHONPATH": str(here.parent), "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert trials.returncode == 0, trials.stderr
    print("Kills in each stage:", trials.stdout)
    assert sum(json.loads(trials.stdout).values()) == KILLS


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("full", ["catalogue", "derived"])
def test_a_full_disk_stops_indexing_and_loses_nothing(small, folder, full):
    small.keywords.add("cat", [small.images.at("a.png").id])
    paint(seed=7).save(folder / "new.png")
    if full == "catalogue":
        with files_limited_to(1000), pytest.raises(StorageError, match="disk"):
            small.index()
    else:
        (draft := small.settings.library / "derived" / "manifest.json.new").symlink_to("/dev/full")
        with pytest.raises(StorageError, match="The disk is full"):
            small.index()
        draft.unlink()
    assert (small.images.at("a.png").keywords, len(ranking(small))) == (["cat"], 2)
    assert (small.check().repaired, len(ranking(small))) == ([], 3)


def test_a_backup_on_a_full_disk_leaves_no_file(small, tmp_path):
    (tmp_path / "backups").mkdir()
    with files_limited_to(50_000), pytest.raises(StorageError, match="backup cannot be written"):
        small.backup(tmp_path / "backups" / "today")
    assert not list((tmp_path / "backups").iterdir())


def test_a_decoder_that_crashes_or_hangs_costs_only_its_file(small, folder, monkeypatch):
    def read(tasks, job):
        def decode(path, longest):
            if path.name == "a.png":
                os.kill(os.getpid(), signal.SIGKILL)
            while path.name == "hangs.png":
                time.sleep(1)
            return real(path, longest)

        from picsom.files.decoding import decode as real

        reading.decode = decode
        hangs = any(task.path == "hangs.png" for task in tasks)
        return reading.read(tasks, replace(job, decode_seconds=0.2) if hangs else job)

    paint(seed=7).resize((50, 50)).save(folder / "a.png")
    paint(seed=8).save(folder / "hangs.png")
    paint(seed=9).save(folder / "sound.png")
    monkeypatch.setattr(reading, "read", read)
    with Library(small.settings.library, workers=1) as library:
        report = library.index()
    assert (report.described, report.images) == (1, 4)
    assert {problem.path: problem.reason for problem in report.problems} == dict.fromkeys(
        ["a.png", "hangs.png"], "The decoder crashed or hung on this file."
    )
    assert small.images.original(small.images.at("a.png").id) is None, "viewing it would crash the server"


def test_a_second_indexer_is_refused_but_may_search_and_edit(small, folder):
    refusals = []

    def meanwhile(_):
        with Library(small.settings.library, workers=0) as second:
            with pytest.raises(ConflictError, match="Another PicSOM is indexing") as refusal:
                second.index()
            second.keywords.add("cat", [ranking(second)[0].image])
            refusals.append(refusal)

    paint(seed=7).save(folder / "new.png")
    assert small.index(report=meanwhile).images == 4
    assert refusals
    assert [keyword.name for keyword in small.keywords.listing().items] == ["cat"]


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "misspelt": lambda path: path.write_bytes(path.read_bytes().replace(b"/basis", b"/bAsis", 1)),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
}


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("manifest.json", "cut short"),
        ("manifest.json", "misspelt"),
        ("*/pictures/numbers", "zeroed"),
        ("*/pictures/labels", "deleted"),
        ("*/pictures/thumbnails", "zeroed"),
        ("*/rgb-segments.*/units", "cut short"),
        ("*/rgb-images.*/som/*", "zeroed"),
    ],
)
def test_check_rebuilds_damaged_derived_files(small, pattern, damage):
    small.keywords.add("cat", [small.images.at("b.png").id])
    before = small.images.listing(), ranking(small)
    DAMAGE[damage](next((small.settings.library / "derived").glob(pattern)))
    with Library(small.settings.library, workers=0) as library:
        status = library.status()
        assert status.ready or "picsom check" in status.error
        assert library.check().repaired
        assert (library.images.listing(), ranking(library)) == before
        assert library.check().repaired == []


def test_check_tells_of_a_damaged_catalogue(small):
    small.close()
    with (small.settings.library / "catalogue.sqlite").open("r+b") as file:
        file.seek(-4096, os.SEEK_END)
        file.write(b"\xff" * 4096)
    with Library(small.settings.library) as library, pytest.raises(StorageError, match="Restore a backup"):
        library.check()


def test_derived_data_of_a_newer_version_is_refused_and_left_alone(small):
    manifest = small.settings.library / "derived" / "manifest.json"
    manifest.write_text(newer := json.dumps({"format": 99}))
    for action in (small.status, small.index, small.check):
        with pytest.raises(StorageError, match="newer PicSOM"):
            action()
    assert manifest.read_text() == newer


def test_a_half_downloaded_model_leaves_the_library_as_it_was(small, tmp_path):
    (tmp_path / "models" / "dinov2-small").mkdir(parents=True)
    (tmp_path / "models" / "dinov2-small" / "model.safetensors").write_bytes(bytes(1000))
    with Library(small.settings.library, workers=0, models=tmp_path / "models") as library:
        with pytest.raises(PicsomError, match=r"model\.safetensors is damaged"):
            library.index(profile="standard")
        assert (library.status().profile, len(ranking(library))) == ("minimal", 2)


@pytest.mark.parametrize("damage", ["cut short", "zeroed", "emptied"])
def test_a_damaged_backup_is_named_and_restores_nothing(small, tmp_path, damage):
    small.backup(backup := tmp_path / "backup")
    DAMAGE.get(damage, lambda path: os.truncate(path, 0))(backup)
    with Library(tmp_path / "new") as library:
        with pytest.raises(InputError, match="backup is not a backup of a library, or is damaged"):
            library.restore(backup)
        assert library.folders.listing() == []


def test_a_backup_finds_its_pictures_in_another_place(small, folder, tmp_path):
    small.keywords.add("cat", [small.images.at("b.png").id])
    small.backup(tmp_path / "backup")
    moved = folder.rename(tmp_path / "elsewhere")
    with Library(tmp_path / "new", workers=0) as library:
        library.restore(tmp_path / "backup")
        assert library.index().offline == [str(folder)]
        library.index(moved)
        library.remove_folder(folder)
        assert (library.images.at("b.png").keywords, ranking(library)) == (["cat"], ranking(small))


def test_a_file_dated_before_1970_is_indexed_and_shown(small, folder):
    paint(seed=7).save(folder / "old.png")
    os.utime(folder / "old.png", (0, -1e9))
    assert small.index().problems == []
    assert small.images.original(small.images.at("old.png").id) == folder / "old.png"
