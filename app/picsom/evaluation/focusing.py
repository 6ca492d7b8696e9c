"""The focusing paper's experiment with and without propagation (Viitaniemi and Laaksonen, section 7.4)."""

from collections.abc import Mapping, Sequence

from picsom.evaluation.means import mean, standard_error
from picsom.evaluation.plots import Line, Plot
from picsom.evaluation.rankings import TASKS, Ranked, curves, ranked
from picsom.evaluation.report import Cell, Report, Table
from picsom.evaluation.roc import vertical_average
from picsom.evaluation.selection import DescriptorSelection, selection_tables, selections
from picsom.evaluation.study import Study
from picsom.library import FocusOptions

PROPAGATION = {"without propagation": False, "with propagation": True}

METHOD = """The paper's method ranks all segments of a keyword's pictures, with the rest of the set as the
background. A segment is true if over half of it lies inside the mask; the best one overlaps the mask
most. Each picture that has both a right and a wrong answer gives a ROC curve, and the curves are averaged
vertically. Figures are mean areas under the pictures' curves, with all descriptors. Descriptors are
then selected for each keyword. "Selected" chooses them on the pictures that score them, as the paper does,
which flatters; "held out" chooses on one half of the pictures and scores the other."""


def focusing(study: Study, *, pictures: int, background_weight: float | None, selection: bool) -> Report:
    rankings: dict[str, dict[str, list[Ranked]]] = {}
    selected: list[DescriptorSelection] = []
    for keyword, images in study.track(list(study.images_to_focus(pictures).items()), "Focusing"):
        study.library.keywords.add(keyword, study.truth.members[keyword])
        truths = {
            image: outline.segments(study.library.images.segmentation(image))
            for image in images
            if (outline := study.truth.outline(keyword, image))
        }
        rankings[keyword] = {}
        for label, propagate in PROPAGATION.items():
            options = FocusOptions("picsom", background_weight=background_weight, propagate=propagate)
            rankings[keyword][label] = ranked(study, keyword, truths, options)
            if selection:
                selected += selections(study, keyword, truths, options, label)

    every = {label: [one for ranking in rankings.values() for one in ranking[label]] for label in PROPAGATION}
    columns = ["measure", "pictures", *PROPAGATION, "change", "standard error"]
    by_keyword = [[keyword, *row] for keyword, ranking in rankings.items() for row in _compared(ranking)]
    tables = [
        Table("All keywords", columns, _compared(every)),
        Table("By keyword", ["keyword", *columns], by_keyword),
    ]
    if selection:
        tables += selection_tables(selected)
    conditions: dict[str, Cell] = {
        "keywords": len(rankings),
        "λ": "from the sets' sizes" if background_weight is None else background_weight,
    }
    return Report(
        "Focusing, with and without propagation",
        METHOD,
        tables,
        [roc_plot(task, every) for task in TASKS],
        conditions,
    )


def roc_plot(task: str, rankings: Mapping[str, Sequence[Ranked]]) -> Plot:
    every = {label: curves(pictures, task) for label, pictures in rankings.items()}
    lines = [Line.through(label, *vertical_average(found)) for label, found in every.items() if found]
    return Plot(task.capitalize(), "false positive rate", "true positive rate", lines)


def _measures(pictures: Sequence[Ranked]) -> dict[str, list[float]]:
    areas = {task: [curve.area for curve in curves(pictures, task)] for task in TASKS}
    firsts = [(picture, picture.scores.argmax()) for picture in pictures]
    return areas | {
        "the first segment is the best": [float(picture.best[first]) for picture, first in firsts],
        "overlap of the first segment": [picture.overlaps[first] for picture, first in firsts],
    }


def _compared(rankings: Mapping[str, Sequence[Ranked]]) -> list[list[Cell]]:
    plain, propagated = (_measures(rankings[label]) for label in PROPAGATION)
    rows: list[list[Cell]] = []
    for name in plain:
        changes = [after - before for before, after in zip(plain[name], propagated[name], strict=True)]
        rows.append(
            [
                name,
                len(changes),
                mean(plain[name]),
                mean(propagated[name]),
                mean(changes),
                standard_error(changes),
            ]
        )
    return rows
