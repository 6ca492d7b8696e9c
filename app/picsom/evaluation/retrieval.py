"""The retrieval paper's experiment (Sjöberg et al., sections 4.1 and 4.3)."""

import numpy as np

from picsom.arrays import Floats
from picsom.evaluation.means import mean, standard_error
from picsom.evaluation.plots import Line, Plot
from picsom.evaluation.report import Cell, Report, Table
from picsom.evaluation.searcher import PAGE, Searcher, Start, to_find, to_see
from picsom.evaluation.study import Study
from picsom.library import Example, Method, Objects, QueryOptions

OBJECTS: tuple[Objects, ...] = ("images", "segments", "both")
CLASSES = 6

METHOD = """Each query starts from one picture of a class, and every result is marked by the set's
keywords. Recall is the share of the class's other pictures that has been shown. Relative precision is
precision divided by their share of the library. Curves are means over the starts, with a point for each
round. The table gives recall averaged over the rounds; the lead is that of both kinds together over the
better kind alone, with its standard error over the starts."""


def retrieval(study: Study, *, starts: int | None, rounds: int, method: Method, every_level: bool) -> Report:
    """With ``starts`` None, each image of a class starts once. By default, the six largest classes."""
    by_size = sorted(study.keywords_to_find(), key=lambda keyword: -len(study.truth.members[keyword]))
    rows, plots = [], []
    for keyword in study.named or by_size[:CLASSES]:
        members = study.truth.members[keyword]
        drawn = [Start(keyword, Example(image)) for image in study.sample(members, starts, keyword)]
        seen = np.unique(np.minimum(PAGE * np.arange(1, rounds + 1), to_see(study, drawn[0])))
        searchers = [Searcher(QueryOptions(method, objects, every_level=every_level)) for objects in OBJECTS]
        hits = [
            [one.hits(study, start, seen[-1]) for one in searchers] for start in study.track(drawn, keyword)
        ]
        recall = np.cumsum(hits, axis=2)[..., seen - 1] / to_find(study, drawn[0])
        rows.append([keyword, len(members), len(drawn), *_compared(recall.mean(axis=2))])
        # Precision over the prior is (found / seen) / (to find / to see).
        lines = [
            Line.through(objects, curve, curve * to_see(study, drawn[0]) / seen)
            for objects, curve in zip(OBJECTS, recall.mean(axis=0), strict=True)
        ]
        plots.append(Plot(keyword, "recall", "relative precision", lines))
    columns = ["class", "pictures", "starts", *OBJECTS, "lead", "standard error"]
    conditions: dict[str, Cell] = {
        "method": method,
        "rounds": rounds,
        "levels": "all" if every_level else "bottom",
    }
    return Report(
        "Images, segments or both", METHOD, [Table("Mean recall", columns, rows)], plots, conditions
    )


def _compared(recall: Floats) -> list[Cell]:
    """``recall`` is (starts, objects)."""
    means = recall.mean(axis=0)
    leads = recall[:, -1] - recall[:, means[:-1].argmax()]
    return [*means.tolist(), mean(leads), standard_error(leads)]
