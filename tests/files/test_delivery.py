import errno
import io
import os
import zipfile

import pytest

from picsom.errors import ConflictError, StorageError
from picsom.files.delivery import Member, UniqueNames, export_file, stream_zip, write_folder
from picsom.limits import MEGABYTE


def write_file(chunks, path):
    with export_file(path) as file:
        file.writelines(chunks)


def test_a_zip_is_streamed_in_small_pieces(tmp_path):
    (tmp_path / "old.tif").write_bytes(bytes(5 * MEGABYTE))
    os.utime(tmp_path / "old.tif", (0, 0))
    pieces = list(stream_zip([Member("ä/old.tif", tmp_path / "old.tif"), Member("note.txt", b"hello")]))
    assert max(map(len, pieces)) < 2 * MEGABYTE
    archive = zipfile.ZipFile(io.BytesIO(b"".join(pieces)))
    assert (archive.read("ä/old.tif"), archive.read("note.txt")) == (bytes(5 * MEGABYTE), b"hello")


def test_names_never_collide():
    names = UniqueNames()
    claimed = [names.claim(name) for name in ("a.jpg", "A.JPG", "a (2).jpg", "a.nef", "..\\a.jpg")]
    assert claimed == ["a.jpg", "A (2).JPG", "a (2) (2).jpg", "a.nef", ".._a.jpg"]


def test_a_folder_with_files_in_it_is_refused(tmp_path):
    write_folder([Member("x/a.jpg", b"original")], tmp_path / "out")
    with pytest.raises(ConflictError, match="not empty"):
        write_folder([Member("x/a.jpg", b"copy")], tmp_path / "out")
    assert (tmp_path / "out/x/a.jpg").read_bytes() == b"original"


@pytest.mark.parametrize("target", ["a.JPG", "a.xmp", "link.csv"])
def test_a_file_export_never_replaces_an_original(tmp_path, target):
    for name in ("a.JPG", "a.xmp"):
        (tmp_path / name).write_bytes(b"original")
    (tmp_path / "link.csv").symlink_to("a.JPG")
    with pytest.raises(ConflictError):
        write_file([b"export"], tmp_path / target)
    assert (tmp_path / target).read_bytes() == b"original"


def test_a_failed_write_leaves_the_earlier_export_whole(tmp_path):
    def filling_the_disk():
        yield b"half"
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_file([b"earlier"], tmp_path / "a.csv")
    with pytest.raises(StorageError, match="No space"):
        write_file(filling_the_disk(), tmp_path / "a.csv")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.csv": b"earlier"}
