from pathlib import Path

import numpy as np
import pytest

from picsom.storage import array_store
from picsom.storage.array_store import ArrayStore, DamagedError


@pytest.fixture
def store(tmp_path):
    store = ArrayStore.open(tmp_path)
    store.append("part/values", np.arange(6).reshape(3, 2))
    store.publish()
    return store


def test_unpublished_rows_are_unseen_and_then_written_over(store):
    store.append("part/values", np.full((5, 2), -1))
    resumed = ArrayStore.open(store.folder)
    assert resumed.rows("part/values") == 3
    resumed.append("part/values", np.array([[6, 7]]))
    resumed.publish()
    assert ArrayStore.open(store.folder).read("part/values").ravel().tolist() == list(range(8))
    assert not list(resumed.corrupted())


def test_a_flipped_byte_is_found(store):
    with store.path("part/values").open("r+b") as file:
        file.write(b"\x01")
    assert list(store.corrupted()) == ["part/values"]


def test_a_file_cut_short_is_refused(store):
    store.path("part/values").write_bytes(b"\0")
    with pytest.raises(DamagedError, match="cut short"):
        store.read("part/values")


def test_sweeping_deletes_only_our_own_dropped_files(store):
    (store.folder / "mine").mkdir()
    (store.folder / "mine" / "photo.jpg").touch()
    mapped = store.read("part/values")
    store.append("kept/values", np.arange(2))
    store.drop("part")
    store.publish()
    store.sweep()
    assert {path.name for path in store.folder.glob("*/*")} == {"kept", "photo.jpg"}
    assert mapped.sum() == 15


def test_publishing_waits_for_a_reader_that_windows_will_not_replace_the_manifest_under(store, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(13, "Access is denied")] * 3

    def as_on_windows(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(array_store, "PATIENCE_SECONDS", 5)
    store.append("part/values", np.array([[6, 7]]))
    store.publish()
    assert ArrayStore.open(store.folder).rows("part/values") == 4
