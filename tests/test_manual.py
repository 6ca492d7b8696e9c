"""The manual's examples run, and it leaves nothing out."""

import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from picsom.cli import app
from picsom.indexing.profiles import PROFILES
from picsom.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
COMMAND_PAGES = {"export": "exports.md", "evaluate": "evaluation.md"}


def page(name):
    return PAGES[ROOT / "docs" / name]


def examples(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)


def commands(command, words=()):
    yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


@pytest.fixture
def beside_photos(photos, tmp_path, monkeypatch):
    shutil.copytree(photos.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PICSOM_WORKERS", "0")


def test_the_python_examples_do_the_whole_job(beside_photos):
    names = {}
    exec("\n".join(examples("python.md", "python")), names)
    copies = [path.name for path in Path("red balls").rglob("*.png")]
    assert sum(name.startswith("red-") for name in copies) > max(5, 0.8 * len(copies))
    assert 0.05 < names["inside"].mean() < 0.5


def test_the_command_line_examples_run(beside_photos, indexed, monkeypatch):
    monkeypatch.setenv("PICSOM_LIBRARY", str(shutil.copytree(indexed, "library")))
    for line in examples("cli.md", "sh")[0].splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)
    assert Path("red.json").exists()


def test_every_command_and_option_is_documented():
    missing = []
    for words, command in commands(get_command(app)):
        text = page("cli.md") + page(COMMAND_PAGES.get(words[0] if words else "", "cli.md"))
        options = [name for each in command.params for name in each.opts if name.startswith("--")]
        missing += [(*words, name) for name in options if not re.search(rf"{name}(?![\w-])", text)]
        if words and f"picsom {' '.join(words)}" not in text and f"`{words[-1]}`" not in text:
            missing.append(words)
    assert missing == []


def test_the_documented_settings_and_profiles_are_those_that_exist():
    rows = re.findall(r"^\| `(\w+)`", page("settings.md"), re.MULTILINE)
    assert sorted(rows) == sorted([*(f"PICSOM_{name.upper()}" for name in Settings.model_fields), *PROFILES])


def test_no_page_or_container_file_names_a_setting_that_does_not_exist():
    texts = [*PAGES.values(), *((ROOT / name).read_text() for name in ("Dockerfile", "docker-compose.yml"))]
    named = {name.lower() for text in texts for name in re.findall(r"PICSOM_([A-Z_]+)", text)}
    assert named <= set(Settings.model_fields)


def test_the_architecture_names_code_that_exists():
    names = re.findall(r"`((?:files|indexing|library)\.[\w.]+)`", page("architecture.md"))
    assert all([pkgutil.resolve_name(f"picsom.{name}") for name in names] or [None])


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    broken, listed = [], set()
    for source, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (source.parent / path).resolve() if path else source
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            if not target.exists() or anchor not in {"", *anchors}:
                broken.append((source.name, path, anchor))
            if source.name == "README.md":
                listed.add(target)
    assert broken == []
    assert set(PAGES) - listed == {ROOT / "README.md"}
