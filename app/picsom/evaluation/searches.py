"""How much of a class five rounds find, and what each part of the method adds to that."""

from collections.abc import Mapping, Sequence

import numpy as np

from picsom.arrays import Floats
from picsom.evaluation.means import mean, standard_error
from picsom.evaluation.plots import Line, Plot
from picsom.evaluation.report import Cell, Report, Table
from picsom.evaluation.searcher import Searcher, Start, draw_starts, to_find
from picsom.evaluation.study import Study
from picsom.library import QueryOptions

PATIENCE = 100
WRONG = 0.1
PLOTTED = ("default", "no marks", "wrong marks", "images only", "segments only", "picsom")

FOUND = f"""The figure is the share of a class found among the first {PATIENCE} pictures shown, out of the
most that could be, averaged over the queries. Every result is marked by the set's keywords, 20 to a
round. The change is from the first row, with its standard error over the queries."""
PARTS = f"""Each query starts from one picture. {FOUND} "Wrong marks" reverses {WRONG:.0%} of the marks.
"Exhaustive scan" scores every picture instead of the maps' candidates."""
WORDS = f"""A query from words starts from the keyword itself, with spaces for underscores. {FOUND}"""


def parts(study: Study, *, queries: int, box: bool) -> Report:
    size = len(study.truth.images)
    searchers = {
        "default": Searcher(),
        "no marks": Searcher(QueryOptions(page_size=PATIENCE)),
        "wrong marks": Searcher(wrong=WRONG),
        "images only": Searcher(QueryOptions(objects="images")),
        "segments only": Searcher(QueryOptions(objects="segments")),
        "exhaustive scan": Searcher(QueryOptions(candidates=size)),
        "a tenth as candidates": Searcher(QueryOptions(candidates=max(size // 10, 1))),
        "picsom": Searcher(QueryOptions(method="picsom")),
    }
    # With only two spaces, "images only" and "segments only" have said it all.
    if len(maps := study.library.maps.listing()) > 2:
        for one in maps:
            descriptor = one.space.removesuffix(f"-{one.kind}")
            searchers[f"{one.space} only"] = Searcher(
                QueryOptions(objects=one.kind, descriptors=(descriptor,))
            )
    starts = draw_starts(study, queries, box=box)
    found = [
        {name: _found(study, searcher, start) for name, searcher in searchers.items()}
        for start in study.track(starts, "Searching")
    ]
    return _compared(f"What each part adds{', from a box' if box else ''}", PARTS, starts, found, PLOTTED)


def words(study: Study, *, queries: int) -> Report:
    starts = draw_starts(study, min(queries, len(study.keywords_to_find())))
    found = []
    for start in study.track(starts, "Searching"):
        text, no_example = start.keyword.replace("_", " "), Start(start.keyword, None)
        marking, browsing = (
            Searcher(QueryOptions(words=text)),
            Searcher(QueryOptions(words=text, page_size=PATIENCE)),
        )
        found.append(
            {
                "words alone": _found(study, browsing, no_example),
                "words and marks": _found(study, marking, no_example),
                "a picture and marks": _found(study, Searcher(), start),
                "words, a picture and marks": _found(study, marking, start),
            }
        )
    return _compared("Words, with and without marks", WORDS, starts, found, list(found[0]))


def _found(study: Study, searcher: Searcher, start: Start) -> Floats:
    """(PATIENCE,): the share found after each image shown."""
    return searcher.hits(study, start, PATIENCE).cumsum() / min(PATIENCE, to_find(study, start))


def _compared(
    title: str,
    method: str,
    starts: Sequence[Start],
    found: Sequence[Mapping[str, Floats]],
    plotted: Sequence[str],
) -> Report:
    curves = {name: np.array([query[name] for query in found]) for name in found[0]}
    first, *_ = curves.values()
    rows: list[list[Cell]] = []
    for name, curve in curves.items():
        changes = curve[:, -1] - first[:, -1]
        rows.append([name, mean(curve[:, -1]), mean(changes), standard_error(changes)])
    keywords = np.array([start.keyword for start in starts])
    by_keyword: list[list[Cell]] = [
        [keyword, *(mean(curves[name][keywords == keyword, -1]) for name in plotted)]
        for keyword in np.unique(keywords).tolist()
    ]
    tables = [
        Table("Share found", ["search", "found", "change", "standard error"], rows),
        Table("By keyword", ["keyword", *plotted], by_keyword),
    ]
    lines = [Line.through(name, range(1, PATIENCE + 1), curves[name].mean(axis=0)) for name in plotted]
    plot = Plot("As the search goes on", "pictures shown", "share found", lines)
    return Report(title, method, tables, [plot], {"queries": len(starts), "keywords": len(by_keyword)})
