import json
import re

import pytest

from picsom.errors import InputError
from picsom.evaluation.plots import Line, Plot
from picsom.evaluation.report import Report, Table

NAME = '<b>"fish" & chips</b>'
REPORT = Report(
    "Title",
    "How.",
    [Table("Sums", ["keyword", "share", "count", "unknown"], [[NAME, 1 / 3, 7, None]])],
    [Plot(NAME, "x", "y", [Line.through(NAME, (0, 0.5, 1), (0, 25, 50))])],
    {"set": NAME},
)


@pytest.mark.parametrize(
    ("largest", "last", "count"), [(1, 1, 6), (0.37, 0.4, 5), (41, 50, 6), (0.06, 0.06, 7), (0, 1, 6)]
)
def test_ticks_are_round_and_reach_the_largest_value(largest, last, count):
    ticks = Plot("", "", "", [Line.through("", [0], [largest])]).ticks(1)
    assert (ticks[0], ticks[-1], len(ticks)) == (0, last, count)


def test_a_line_is_drawn_from_corner_to_corner_of_its_axes():
    assert 'points="50.0,210.0 198.0,110.0 346.0,10.0 "' in REPORT.html()


def test_the_page_loads_nothing_and_keeps_names_as_text():
    page = REPORT.html()
    assert not re.search(r"src=|href=|url\(|<script|<b>", page)
    assert "&lt;b&gt;&#34;fish&#34; &amp; chips" in page


def test_json_keeps_the_figures_that_the_page_rounds(tmp_path):
    page = REPORT.write(tmp_path / "new", "name")
    assert "<td>0.333</td><td>7</td><td>–</td>" in page.read_text("utf-8")
    assert json.loads(page.with_suffix(".json").read_text())["tables"][0]["rows"] == [[NAME, 1 / 3, 7, None]]


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="taken"):
        REPORT.write(tmp_path / "taken", "name")
