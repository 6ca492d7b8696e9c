"""Each experiment, on a painted set whose answers are known."""

import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageDraw
from typer.testing import CliRunner

from painted import SIZE, THINGS, paint_folder, thing_box
from picsom import Library
from picsom.cli import app
from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.evaluation import Setup, calibration, focusing, masks, red, retrieval, run, searches
from picsom.evaluation.searcher import Searcher, Start, draw_starts
from picsom.library import Example, QueryOptions, Remaining
from picsom.relevance.rounds import METHODS

SHORT_RETRIEVAL = partial(retrieval.retrieval, starts=2, rounds=2, method="picsom", every_level=True)
MASKS = partial(masks.masks, pictures=4, tagged=0.5, method="refined")


@pytest.fixture(scope="module")
def setup(tmp_path_factory):
    """72 pictures: 18 of each thing, all outlined."""
    folder = tmp_path_factory.mktemp("painted-set")
    for picture in paint_folder(folder / "images", each=6).rglob("*.png"):
        thing, seed = picture.stem.split("-")
        mask = Image.new("L", SIZE)
        ImageDraw.Draw(mask).ellipse(
            np.multiply(thing_box(int(seed)), SIZE * 2).tolist(), [*THINGS].index(thing) + 1
        )
        file = folder / "masks" / picture.parent.name / picture.name
        file.parent.mkdir(parents=True, exist_ok=True)
        mask.save(file)
    (folder / "classes.txt").write_text("\n".join(THINGS))
    with Library(folder / "library", workers=0) as library:
        library.index(folder / "images", profile="classic")
    return Setup(folder, folder / "library", keywords=["red", "yellow"])


@pytest.fixture
def own_setup(setup, tmp_path):
    """With a copy of the truth and the library that a test may change."""
    folder = shutil.copytree(setup.folder, tmp_path / "set", ignore=shutil.ignore_patterns("images"))
    (folder / "images").symlink_to(setup.folder / "images")
    return replace(setup, folder=folder, library=folder / "library")


def rows(report, table=0):
    """Each row by its first cell, and each cell by its column."""
    chosen = report.tables[table]
    return {row[0]: dict(zip(chosen.columns, row, strict=True)) for row in chosen.rows}


def within(setup, look):
    """What ``look`` makes of a study."""
    seen = []
    run(lambda study: seen.append(look(study)) or SHORT_RETRIEVAL(study), setup)
    return seen[0]


def test_when_everything_has_been_shown_recall_and_relative_precision_are_one(setup):
    report = run(partial(SHORT_RETRIEVAL, starts=None, rounds=50), replace(setup, keywords=["red"]))
    assert rows(report)["red"]["starts"] == 18
    assert [line.label for line in report.plots[0].lines] == ["images", "segments", "both"]
    for line in report.plots[0].lines:
        (recall, precision), *_, last = line.points
        assert (len(line.points), last) == (4, (1, 1))
        assert precision == pytest.approx((recall * 17 / 20) / (17 / 71), abs=1e-3)
        assert precision > 1


def test_the_seed_decides_the_starts(setup):
    first, again, other = (
        within(replace(setup, seed=seed), partial(draw_starts, count=6)) for seed in (0, 0, 1)
    )
    assert first == again != other
    assert sorted(start.keyword for start in first) == ["red"] * 3 + ["yellow"] * 3


def test_a_box_start_surrounds_the_thing(setup):
    def look(study):
        (start,) = draw_starts(study, 1, box=True)
        return start.example.box, study.library.images.get(start.example.image).paths[0]

    box, path = within(setup, look)
    assert box == pytest.approx(thing_box(int(path.removesuffix(".png").split("-")[1])), abs=0.02)


def test_a_searcher_who_always_marks_wrongly_finds_less(setup):
    def look(study):
        start = Start("red", Example(study.truth.members["red"][0]))
        return [Searcher(QueryOptions(page_size=3), wrong).hits(study, start, 18).sum() for wrong in (0, 1)]

    truthful, contrary = within(setup, look)
    assert truthful > contrary


def test_parts_tries_each_space_alone(setup, monkeypatch):
    monkeypatch.setattr(searches, "PATIENCE", 17)  # as many as there are to find, among 71
    found = rows(run(partial(searches.parts, queries=2, box=True), setup))
    assert {"wrong marks", "exhaustive scan"} < set(found)
    assert found["default"]["found"] > 0.8
    assert found["lab-segments only"]["found"] > 0.8 > 0.5 > found["fourier-images only"]["found"]


def test_words_find_a_colour_by_its_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PICSOM_WORKERS", "0")
    paint_folder(tmp_path / "images", each=1)
    setup = Setup(tmp_path, tmp_path / "library", "minimal", ["purple"], words=True)
    lines = run(partial(searches.words, queries=1), setup).plots[0].lines
    assert (lines[0].label, lines[0].points[2]) == ("words alone", (3, 1))


@pytest.mark.parametrize(
    ("claimed", "verdicts"), [(17, ["in range", "below"]), (16, ["above", "below"]), (18, ["below", "below"])]
)
def test_each_range_is_held_against_the_matches_that_were_left(setup, monkeypatch, claimed, verdicts):
    """A search starts with 17 matches left, and its first round finds most of them."""
    rank, claim = METHODS["refined"], Remaining(claimed, claimed, claimed, dry=False)
    monkeypatch.setitem(METHODS, "refined", lambda *given: replace(rank(*given), remaining=claim))
    found = rows(run(partial(calibration.calibration, queries=2, rounds=2), setup))
    assert [found["1"][verdicts[0]], found["2"][verdicts[1]]] == [1, 1]
    assert found["all"]["below"] == verdicts.count("below") / 2
    assert 0 < found["all"]["calibration error"] < 0.5


def test_focusing_finds_a_coloured_thing_and_selects_a_colour_descriptor(setup):
    experiment = partial(focusing.focusing, pictures=10, background_weight=None, selection=True)
    report = run(experiment, replace(setup, keywords=["purple"]))
    assert rows(report)["any true segment"]["pictures"] == 10
    assert rows(report)["any true segment"]["without propagation"] > 0.7
    assert len(report.tables[3].rows) == 4
    _, _, task, descriptors, _, with_all, selected, held_out = report.tables[3].rows[0]
    assert task == "any true segment"
    assert descriptors.split(", ")[0] in {"lab", "moments", "layout", "dominant", "scalable"}
    assert with_all == pytest.approx(rows(report)[task]["without propagation"])
    assert min(selected, held_out) > 0.9


def test_a_keyword_with_one_picture_to_score_has_nothing_to_hold_out(setup):
    experiment = partial(focusing.focusing, pictures=1, background_weight=None, selection=True)
    *_, with_all, _, held_out = run(experiment, replace(setup, keywords=["purple"])).tables[3].rows[0]
    assert held_out == with_all


def test_the_red_rule_picks_the_red_things_and_colour_finds_them_better_than_edges(setup):
    report = run(red.red, setup)
    assert report.conditions["red pictures"] == 18
    assert rows(report)["lab"]["area"] > 0.95 > rows(report)["edges"]["area"]


def test_masks_are_scored_with_all_one_and_a_share_of_the_keywords(setup):
    found = rows(run(MASKS, setup))
    assert list(found) == ["all keywords", "one keyword alone", "50% tagged"]
    assert all(row["masks"] == 8 and row["overlap"] > 0.6 for row in found.values())


def test_experiments_neither_see_nor_change_the_librarys_keywords_and_queries(own_setup):
    with Library(own_setup.library) as library:
        library.keywords.add("mine", [library.images.listing().items[0].id])
        query = library.queries.start().query
    assert within(own_setup, lambda study: study.library.keywords.listing().total) == 0
    run(MASKS, own_setup)
    with Library(own_setup.library) as library:
        assert [keyword.name for keyword in library.keywords.listing().items] == ["mine"]
        assert [one.id for one in library.queries.listing().items] == [query]


def test_a_library_of_other_pictures_or_another_profile_is_refused(setup, library):
    with pytest.raises(ConflictError, match="a library to itself"):
        run(MASKS, replace(setup, library=library.settings.library))
    with pytest.raises(ConflictError, match="is classic"):
        run(MASKS, replace(setup, profile="minimal"))


def test_rows_without_a_picture_are_counted(own_setup):
    with (own_setup.folder / "keywords.csv").open("a") as file:
        file.write("gone.png,red\n")
    assert run(SHORT_RETRIEVAL, own_setup).conditions["keyword rows without a picture"] == 1


def test_what_a_set_lacks_is_named(own_setup):
    with pytest.raises(InputError, match="is not a set"):
        run(MASKS, replace(own_setup, folder=own_setup.folder / "masks"))
    with pytest.raises(NotFoundError, match="'blue'"):
        run(MASKS, replace(own_setup, keywords=["blue"]))
    with pytest.raises(InputError, match="No mask outlines 'grass'"):
        run(MASKS, replace(own_setup, keywords=["grass"]))
    with pytest.raises(InputError, match="No keyword has 20 pictures"):
        run(SHORT_RETRIEVAL, replace(own_setup, keywords=[]))
    Image.new("RGB", SIZE).save(own_setup.folder / "masks/grass/red-0.png")
    with pytest.raises(InputError, match=r"red-0\.png must be grey or indexed"):
        run(MASKS, own_setup)
    (own_setup.folder / "classes.txt").unlink()
    with pytest.raises(InputError, match=r"classes\.txt"):
        run(MASKS, own_setup)


def test_the_command_indexes_into_the_cache_and_writes_both_reports(setup, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PICSOM_LIBRARY", str(tmp_path / "mine"))
    monkeypatch.setenv("PICSOM_DATABASE_URL", f"sqlite:///{tmp_path / 'mine.sqlite'}")
    monkeypatch.setenv("PICSOM_WORKERS", "0")
    words = ["--keyword", "red", "--starts", "2", "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(
        app, ["evaluate", "retrieval", str(setup.folder), *words], catch_exceptions=False
    )
    assert "segments" in result.stdout
    assert {path.name for path in tmp_path.iterdir()} <= {"cache", "out"}
    page = tmp_path / "out" / f"{setup.folder.name}-minimal-retrieval-picsom.html"
    assert page.read_text("utf-8").count("<polyline") == 3
    assert json.loads(page.with_suffix(".json").read_text())["conditions"]["pictures"] == 72


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("focusing --keyword red --pictures 2 --no-selection", "focusing"),
        ("red", "red"),
        ("calibration --keyword red --queries 1 --rounds 1", "calibration"),
        ("masks --keyword red --pictures 1 --method picsom", "masks-picsom"),
    ],
)
def test_each_command_uses_an_indexed_library_with_its_own_profile(setup, tmp_path, words, name):
    places = [str(setup.folder), "--library", str(setup.library), "--out", str(tmp_path)]
    CliRunner().invoke(app, ["evaluate", *words.split(), *places], catch_exceptions=False)
    assert (tmp_path / f"{setup.folder.name}-classic-{name}.html").exists()
