"""How well focused masks match the true ones, with all of the keywords and with fewer."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from io import BytesIO
from statistics import fmean

from PIL import Image

from picsom.evaluation.means import mean
from picsom.evaluation.report import Cell, Report, Table
from picsom.evaluation.study import Study
from picsom.library import FocusOptions, Method

Overlaps = dict[tuple[str, str], float]
"""By keyword and image."""

METHOD = """The figure is the intersection over union of the focused mask with the true one, averaged over
a keyword's pictures and then over the keywords. The library is given whole-picture keywords only: one
keyword alone, all keywords on a random share of the pictures, or all. The change is from having all
keywords, on the same pictures."""


def masks(study: Study, *, pictures: int, tagged: float, method: Method) -> Report:
    keywords, options = study.library.keywords, FocusOptions(method)
    outlined = study.images_to_focus(None)
    chosen = {keyword: images[:pictures] for keyword, images in outlined.items()}
    alone: Overlaps = {}
    for keyword in study.track(list(chosen), "One keyword alone"):
        edit = keywords.add(keyword, study.truth.members[keyword])
        alone |= _overlaps(study, keyword, chosen[keyword], options)
        keywords.undo(edit.id)

    share = set(study.sample(study.truth.images, round(tagged * len(study.truth.images)), "tagged"))
    of_share = {
        word: [image for image in images if image in share][:pictures] for word, images in outlined.items()
    }
    partly = _with_keywords(study, share, of_share, options)
    both = {keyword: list(dict.fromkeys(chosen[keyword] + of_share[keyword])) for keyword in chosen}
    fully = _with_keywords(study, set(study.truth.images), both, options)

    found = {
        "all keywords": {case: fully[case] for case in alone},
        "one keyword alone": alone,
    }
    if share:
        found[f"{tagged:.0%} tagged"] = partly
    rows: list[list[Cell]] = []
    for label, overlaps in found.items():
        changes = {case: overlap - fully[case] for case, overlap in overlaps.items()}
        rows.append([label, len(_by_keyword(overlaps)), len(overlaps), _overall(overlaps), _overall(changes)])
    columns = [_by_keyword(overlaps) for overlaps in found.values()]
    by_keyword: list[list[Cell]] = [
        [keyword, *(column.get(keyword) for column in columns)] for keyword in chosen
    ]
    tables = [
        Table(
            "Overlap with the true masks", ["the library has", "keywords", "masks", "overlap", "change"], rows
        ),
        Table("By keyword", ["keyword", *found], by_keyword),
    ]
    return Report("Focused masks", METHOD, tables, conditions={"method": method})


def _with_keywords(
    study: Study, tagged: Collection[str], scored: Mapping[str, Sequence[str]], options: FocusOptions
) -> Overlaps:
    """Give the ``tagged`` images all their keywords, and score some masks."""
    for keyword, members in study.truth.members.items():
        study.library.keywords.add(keyword, [image for image in members if image in tagged])
    overlaps: Overlaps = {}
    for keyword in study.track(list(scored), f"Keywords on {len(tagged):,} pictures"):
        overlaps |= _overlaps(study, keyword, scored[keyword], options)
    return overlaps


def _overlaps(study: Study, keyword: str, images: Sequence[str], options: FocusOptions) -> Overlaps:
    return {
        (keyword, image): outline.overlap(
            Image.open(BytesIO(study.library.focus.mask(keyword, image, options)))
        )
        for image in images
        if (outline := study.truth.outline(keyword, image))
    }


def _by_keyword(overlaps: Overlaps) -> dict[str, float]:
    grouped = defaultdict(list)
    for (keyword, _), overlap in overlaps.items():
        grouped[keyword].append(overlap)
    return {keyword: fmean(values) for keyword, values in grouped.items()}


def _overall(overlaps: Overlaps) -> float | None:
    return mean(list(_by_keyword(overlaps).values()))
