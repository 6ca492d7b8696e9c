import zipfile
from typing import get_args

import pytest
from typer.testing import CliRunner

from painted import paint
from picsom.cli import app
from picsom.library import ExportFormat


@pytest.fixture
def export(library):
    def run(*arguments):
        return CliRunner().invoke(
            app, ["export", *map(str, arguments), "--library", str(library.settings.library)]
        )

    return run


def test_a_list_goes_to_standard_output(export, photos):
    result = export("paths", "--keyword", "red", "--keyword", "white", "--under", "soil")
    assert result.stdout.splitlines() == sorted(map(str, photos.glob("soil/[rw]*")))


@pytest.mark.parametrize("kind", get_args(ExportFormat))
def test_every_format_has_a_command(export, tmp_path, kind):
    result = export(kind, "--keyword", "red", "--under", "soil", "--out", tmp_path / "out")
    assert "Pictures selected: 10; left out: 0." in result.stderr
    assert (tmp_path / "out").exists()


def test_many_files_need_a_folder_or_a_zip(export, tmp_path):
    assert "name a new folder" in export("copies").stderr
    export("copies", "--keyword", "red", "--out", tmp_path / "red.zip")
    assert len(zipfile.ZipFile(tmp_path / "red.zip").namelist()) == 30


def test_vectors_keep_the_name_that_they_were_given(export, tmp_path):
    assert export("vectors", "--out", tmp_path / "vectors").exit_code == 0
    assert zipfile.ZipFile(tmp_path / "vectors").namelist() == ["paths.npy", "vectors.npy"]


def test_a_name_cannot_add_a_line_to_the_list(export, library, tmp_path):
    (tmp_path / "more").mkdir()
    paint(seed=500).save(tmp_path / "more" / "a\nprecious.png")
    library.index(tmp_path / "more")
    result = export("paths")
    assert (len(result.stdout.splitlines()), result.exit_code) == (120, 1)
    assert "line break" in result.stderr
