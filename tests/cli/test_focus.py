import json

import pytest
from typer.testing import CliRunner

from painted import thing_box
from picsom.cli import app
from picsom.errors import InputError, NotFoundError
from picsom.library import Filter, FocusOptions


@pytest.fixture
def focus(library):
    def run(*arguments):
        return CliRunner().invoke(app, ["focus", *arguments, "--library", str(library.settings.library)])

    return run


def test_lines_give_the_score_segment_box_and_path_best_first(focus, photos):
    lines = [line.split("\t") for line in focus("red", "--count", "30").stdout.splitlines()]
    assert {path for *_, path in lines} == set(map(str, photos.glob("*/red-*")))
    scores = [float(score) for score, *_ in lines]
    assert scores == sorted(scores, reverse=True)
    _, _, box, path = lines[0]
    seed = int(path.removesuffix(".png").rpartition("-")[2])
    assert list(map(float, box.split())) == pytest.approx(thing_box(seed), abs=0.08)


def test_papers_settings_reach_the_library(focus, library):
    settings = "--method picsom --against white --against-folder soil --lambda 0.5 --descriptor rgb"
    rows = json.loads(focus("red", *settings.split(), "--no-propagate", "--count", "3", "--json").stdout)
    options = FocusOptions(
        "picsom", Filter(under="soil", keywords=("white",)), 0.5, ("rgb",), propagate=False
    )
    expected = library.focus.ranked("red", options, limit=3).items
    assert [(row["image"], row["score"], row["segments"]) for row in rows] == [
        (item.image, item.score, [vars(segment) for segment in item.segments]) for item in expected
    ]


def test_keyword_with_too_few_pictures_says_so(focus, library):
    library.keywords.add("rare", [image.id for image in library.images.listing(limit=2).items])
    result = focus("rare")
    assert "too few" in result.stderr
    assert len(result.stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("blue", "no keyword 'blue'"),
        ("red --method guess", "no method 'guess'"),
        ("red --against white", "settings of the picsom method"),
        ("red --method picsom --descriptor sound", "asked for sound"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(focus, arguments, cause):
    with pytest.raises((InputError, NotFoundError), match=cause):
        raise focus(*arguments.split()).exception
