"""Focus a colour word with one descriptor at a time (Viitaniemi and Laaksonen, sections 7.2 and 7.4)."""

from io import BytesIO

import numpy as np
from PIL import Image

from picsom.arrays import Bools, Floats
from picsom.errors import InputError
from picsom.evaluation.focusing import roc_plot
from picsom.evaluation.means import mean, standard_error
from picsom.evaluation.rankings import ANY, curves, ranked
from picsom.evaluation.report import Cell, Report, Table
from picsom.evaluation.selection import segment_descriptors
from picsom.evaluation.study import Study
from picsom.evaluation.truth import TrueMask
from picsom.library import FocusOptions
from picsom.segmentation.colour import to_hsv

KEYWORD = "red"
DEGREES, SATURATION, VALUE = 15, 0.6, 0.35
PAPERS_PAIR = ("moments", "edges")

METHOD = f"""A pixel is red if its hue is within {DEGREES}° of 0°, its saturation at least {SATURATION}
and its value at least {VALUE}. A leaf segment is red if over half of its pixels are, and a picture gets
the keyword if it has a red leaf. The set's own keywords are not used. The paper's method then ranks each
such picture's leaves, without propagation. Figures are mean areas under the pictures' ROC curves; chance
gives 0.5."""


def red(study: Study) -> Report:
    leaves = {
        image: _red_leaves(study, image) for image in study.track(study.truth.images, "Looking for red")
    }
    truths = {image: (true, overlaps) for image, (true, overlaps) in leaves.items() if true.any()}
    if not 0 < len(truths) < len(leaves):
        raise InputError(
            f"{len(truths)} of {len(leaves)} pictures have a red segment. This needs both kinds."
        )
    study.library.keywords.add(KEYWORD, list(truths))

    descriptors = segment_descriptors(study)
    choices = {name: (name,) for name in descriptors} | {"all": tuple(descriptors)}
    if set(PAPERS_PAIR) <= set(descriptors):
        choices[" and ".join(PAPERS_PAIR)] = PAPERS_PAIR
    rankings = {
        label: ranked(study, KEYWORD, truths, FocusOptions("picsom", descriptors=choice, propagate=False))
        for label, choice in choices.items()
    }
    rows: list[list[Cell]] = []
    for label, pictures in rankings.items():
        areas = [curve.area for curve in curves(pictures, ANY)]
        first = mean([picture.true[picture.scores.argmax()] for picture in pictures])
        rows.append([label, mean(areas), standard_error(areas), first])
    table = Table("Finding the red leaves", ["descriptors", "area", "standard error", "first is red"], rows)
    papers = {label: rankings[label] for label, choice in choices.items() if set(choice) <= set(PAPERS_PAIR)}
    return Report(
        "A colour word", METHOD, [table], [roc_plot(ANY, papers or rankings)], {"red pictures": len(truths)}
    )


def _red_leaves(study: Study, image: str) -> tuple[Bools, Floats]:
    with Image.open(BytesIO(study.library.images.thumbnail(image))) as thumbnail:
        hue, saturation, value = np.moveaxis(to_hsv(np.asarray(thumbnail.convert("RGB"))), 2, 0)
    inside = (np.minimum(hue, 1 - hue) * 360 <= DEGREES) & (saturation >= SATURATION) & (value >= VALUE)
    tree = study.library.images.segmentation(image)
    true, overlaps = TrueMask(inside, np.ones_like(inside)).segments(tree)
    return true[: tree.leaves], overlaps[: tree.leaves]
