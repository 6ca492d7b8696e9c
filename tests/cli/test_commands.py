import json
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from painted import paint, thing_box
from picsom.cli import app, main


@pytest.fixture
def run(library, monkeypatch):
    monkeypatch.setenv("PICSOM_LIBRARY", str(library.settings.library))
    monkeypatch.setenv("PICSOM_WORKERS", "0")

    def invoke(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return invoke


@pytest.fixture
def error_of(monkeypatch, capsys):
    def fail(*arguments):
        monkeypatch.setattr(sys, "argv", ["picsom", *map(str, arguments)])
        with pytest.raises(SystemExit, match="1"):
            main()
        return capsys.readouterr().err

    return fail


def test_search_prints_the_paths_of_similar_pictures(run, photos):
    example = photos / "grass/red-0.png"
    paths = run("search", example, "--count", 5).stdout.splitlines()
    assert len(paths) == 5
    assert str(example) not in paths
    assert all(path.startswith(f"{photos}/") and "/red-" in path for path in paths)
    assert run("search", example, "--count", 5, "-0").stdout.split("\0") == [*paths, ""]
    assert [row["path"] for row in json.loads(run("search", example, "--count", 5, "--json").stdout)] == paths
    assert paths[0] not in run("search", example, "--unlike", paths[0]).stdout


def test_search_by_a_box_of_a_picture_from_outside(run, tmp_path):
    paint("purple", "soil", seed=500).save(tmp_path / "new.png")
    paths = run("search", tmp_path / "new.png", "--box", *thing_box(500), "--count", 5).stdout.splitlines()
    assert ["/purple-" in path for path in paths] == [True] * 5


def test_index_lists_an_unreadable_file_and_succeeds(run, tmp_path):
    (tmp_path / "more").mkdir()
    paint(seed=500).save(tmp_path / "more/good.png")
    (tmp_path / "more/bad\x1b[2J.jpg").write_text("not a picture")
    said = run("index", tmp_path / "more").stderr
    assert "bad\\x1b[2J.jpg: " in said
    assert "121 pictures in the library" in said
    shutil.rmtree(tmp_path / "more")
    assert "is offline; nothing is forgotten" in run("index").stderr
    run("forget", tmp_path / "more")
    assert json.loads(run("status", "--json").stdout)["images"] == 120


def test_keywords_are_loaded_and_counted(run, tmp_path):
    (tmp_path / "more.csv").write_text("path,keyword\ngrass/red-0.png,ball\nnowhere.png,ball\n")
    result = run("keywords", "--load", tmp_path / "more.csv")
    assert result.stdout.splitlines()[0] == "40\tgrass"
    assert result.stdout.splitlines()[-1] == "1\tball"
    assert "line 3: nowhere.png matches no picture" in result.stderr


def test_a_restored_backup_has_the_same_keywords(run, tmp_path):
    run("backup", tmp_path / "saved")
    run("restore", tmp_path / "saved", "--library", tmp_path / "new")
    assert run("keywords", "--library", tmp_path / "new").stdout == run("keywords").stdout
    assert "Nothing was damaged" in run("check", "--library", tmp_path / "new").stderr


def test_a_mistyped_library_is_not_created(error_of, tmp_path):
    assert "There is no library" in error_of("status", "--library", tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def test_mistakes_are_named(run, error_of, tmp_path):
    assert "There is no folder" in error_of("index", tmp_path / "typo")
    assert "There is no profile 'best'" in error_of("index", "--profile", "best")
    assert "There is no picture" in error_of("search", tmp_path / "typo.jpg")
    assert "Give a picture" in error_of("search")


def test_help_imports_nothing_heavy():
    script = "import sys, picsom.cli; print({'numpy', 'pydantic', 'sqlalchemy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
