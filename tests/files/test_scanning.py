import os
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsom.files.scanning import (
    METADATA_VERSION,
    Found,
    Unreadable,
    affected,
    from_text,
    is_unchanged,
    scan,
    to_text,
)


def touch(folder, *paths):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(b"12345")


def found(folder, **options):
    return sorted(entry.path for entry in scan(folder, **options) if isinstance(entry, Found))


def test_pictures_are_found_by_suffix_in_any_case(tmp_path):
    touch(tmp_path, "a.JPG", "b/c d/e.NeF", "f.heic", "notes.txt", "jpg", "g.jpg/h.png")
    assert found(tmp_path) == ["a.JPG", "b/c d/e.NeF", "f.heic", "g.jpg/h.png"]


def test_a_picture_comes_with_its_size_and_time(tmp_path):
    touch(tmp_path, "a.jpg")
    os.utime(tmp_path / "a.jpg", ns=(0, 7_000_000_000))
    assert list(scan(tmp_path)) == [Found("a.jpg", 5, 7_000_000_000, METADATA_VERSION)]


@pytest.mark.parametrize(
    "path",
    ["._a.jpg", "@eaDir/a.jpg/thumb.jpg", ".Trash-1000/a.jpg", "x/$RECYCLE.BIN/a.jpg", "#recycle/a.jpg"],
)
def test_what_file_servers_leave_is_passed_over(tmp_path, path):
    touch(tmp_path, path)
    assert list(scan(tmp_path)) == []


def test_of_other_programs_libraries_only_the_originals_are_found(tmp_path):
    originals = ["A.photoslibrary/originals/1/a.jpeg", "B.aplibrary/Masters/b.jpg"]
    previews = ["A.photoslibrary/resources/derivatives/a.jpeg", "C Smart Previews.lrdata/0/c.dng"]
    touch(tmp_path, *originals, *previews)
    assert found(tmp_path) == originals
    assert found(tmp_path / "A.photoslibrary") == ["originals/1/a.jpeg"]
    assert affected(tmp_path, [tmp_path / path for path in originals + previews]) == set(originals)


def test_what_is_passed_over_is_counted_by_suffix(tmp_path):
    touch(
        tmp_path, "a.jpg", "a.xmp", "a.jpg.json", "b.MP4", "x/c.mp4", "d.pdf", "README", "orphan.xmp", ".hid"
    )
    list(scan(tmp_path, skipped=(skipped := Counter())))
    assert skipped == {".mp4": 2, ".pdf": 1, "": 1, ".xmp": 1}


def test_a_raw_file_that_comes_or_goes_affects_the_jpeg_whose_sidecar_it_takes(tmp_path):
    touch(tmp_path, "a.jpg", "a.xmp")
    [alone] = scan(tmp_path)
    touch(tmp_path, "a.NEF")
    assert affected(tmp_path, [tmp_path / "a.NEF"]) == {"a.NEF", "a.jpg"}
    assert alone not in list(scan(tmp_path))


def test_a_change_shows_even_with_a_time_before_1970(tmp_path):
    touch(tmp_path, "a.jpg")
    os.utime(tmp_path / "a.jpg", (0, -1e9))
    [entry] = scan(tmp_path)
    assert 0 <= entry.mtime_ns < 2**63
    assert is_unchanged(tmp_path / "a.jpg", entry.size, entry.mtime_ns)
    touch(tmp_path, "a.jpg")
    assert not is_unchanged(tmp_path / "a.jpg", entry.size, entry.mtime_ns)


def test_the_folder_itself_may_be_hidden(tmp_path):
    touch(tmp_path, ".private/a.jpg")
    assert found(tmp_path / ".private") == ["a.jpg"]


def test_a_library_inside_the_photos_is_not_entered_even_by_a_link(tmp_path):
    touch(tmp_path, "a.jpg", "library/thumbnails/b.jpg")
    (tmp_path / "shortcut").symlink_to("library/thumbnails")
    assert found(tmp_path, exclude=[tmp_path / "library"]) == ["a.jpg"]


def test_links_are_followed_but_loops_are_not(tmp_path):
    touch(tmp_path, "photos/real/a.jpg", "other/b.jpg", "private/c.jpg")
    for link, target in {
        "real/up": "..",
        "out": "..",
        "alias": "real",
        "more": "../other",
        "self": "self",
    }.items():
        (tmp_path / "photos" / link).symlink_to(target)
    assert found(tmp_path / "photos") == ["more/b.jpg", "real/a.jpg"]


def test_git_annex_links_are_pictures_and_dangling_ones_are_reported(tmp_path):
    touch(tmp_path, ".git/annex/objects/key.jpg")
    (tmp_path / "here.jpg").symlink_to(".git/annex/objects/key.jpg")
    (tmp_path / "dropped.jpg").symlink_to(".git/annex/objects/gone.jpg")
    entries = {entry.path: entry for entry in scan(tmp_path)}
    assert entries.keys() == {"here.jpg", "dropped.jpg"}
    assert entries["here.jpg"].size == 5
    assert "link" in entries["dropped.jpg"].reason


def test_a_link_to_an_unplugged_disk_is_reported(tmp_path):
    (tmp_path / "disk").symlink_to("unplugged")
    assert [(type(entry), entry.path) for entry in scan(tmp_path)] == [(Unreadable, "disk")]


def test_a_pipe_is_not_a_picture(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    assert list(scan(tmp_path)) == []


def test_a_missing_folder_is_reported_and_not_taken_for_empty(tmp_path):
    assert [(type(entry), entry.path) for entry in scan(tmp_path / "gone")] == [(Unreadable, "")]


@pytest.mark.parametrize("sidecar", ["a.xmp", "a.jpg.xmp", "a.XMP", "a.jpg.json"])
def test_the_stamp_follows_a_sidecar(tmp_path, sidecar):
    def stamps():
        return {entry.path: entry.sidecars for entry in scan(tmp_path)}

    touch(tmp_path, "a.jpg", "b.jpg", sidecar)
    before = stamps()
    (tmp_path / sidecar).write_bytes(b"longer")
    assert METADATA_VERSION != before["a.jpg"] != stamps()["a.jpg"]
    assert before["b.jpg"] == METADATA_VERSION


def test_ordinary_names_are_their_own_text():
    assert to_text("größe #1 50% \\x 写真.jpg") == "größe #1 50% \\x 写真.jpg"


@settings(derandomize=True)
@given(st.lists(st.sampled_from([b"E9", b"/", "\ufffd".encode(), "ä".encode()]) | st.binary(max_size=2)))
def test_any_name_has_a_valid_and_reversible_spelling(pieces):
    name = os.fsdecode(b"".join(pieces))
    assert from_text(to_text(name).encode().decode()) == name


def test_a_change_affects_its_picture_or_its_directory_alone(tmp_path):
    touch(
        tmp_path, "a.jpg", "a.NEF", "ab.jpg", "x/b.jpg", "x/y/c.jpg", "x/z/d.jpg", "notes.txt", "@eaDir/t.jpg"
    )
    changed = ["a.xmp", "x/y", "gone.jpg", "notes.txt", "@eaDir/t.jpg", ".a.jpg.part", "/elsewhere/e.jpg"]
    only = affected(tmp_path, [tmp_path / path for path in changed])
    assert only == {"a.jpg", "a.NEF", "x/y", "gone.jpg"}
    assert found(tmp_path, only=only) == ["a.NEF", "a.jpg", "x/y/c.jpg"]


def test_a_change_that_is_told_through_a_link_affects_everything(tmp_path):
    touch(tmp_path, "x/a.jpg")
    (tmp_path / "link").symlink_to("x")
    assert affected(tmp_path, [tmp_path / "link" / "a.jpg"]) is None
