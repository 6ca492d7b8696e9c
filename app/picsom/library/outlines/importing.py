"""Take in the outlines of a COCO file as approved."""

from collections import defaultdict
from collections.abc import Sequence
from math import isclose

from picsom.files.keyword_files import KeywordRow
from picsom.files.shapes import PackedInstance
from picsom.storage import images, imported_keywords, outlines
from picsom.storage.history import Recording

PROPORTION_TOLERANCE = 0.02
"""A file may describe smaller copies, whose sides were rounded."""


def take_in_outlines(
    change: Recording, found: Sequence[tuple[int, KeywordRow]]
) -> list[tuple[KeywordRow, str]]:
    """Each row has its image's number, and its keyword is in already. Returns those refused, and why."""
    numbers = {number for number, row in found if row.drawn}
    records, meant = images.records(change.db, numbers), imported_keywords.meant(change.db, numbers, "sheet")
    accepted: dict[int, dict[int, list[PackedInstance]]] = defaultdict(dict)
    refused = []
    for number, row in found:
        if not row.drawn or not (keyword := meant.get((number, imported_keywords.digest(row.keyword)))):
            continue
        if problem := row.drawn.problem or _misfit(
            row.drawn.objects, records[number].width, records[number].height
        ):
            refused.append((row, f"got its keyword, but not the outline: {problem}"))
        else:
            accepted[keyword][number] = row.drawn.objects
    outlines.take_in(change, accepted)
    return refused


def _misfit(objects: list[PackedInstance], width: int, height: int) -> str | None:
    for rows, columns in (packed["size"] for packed in objects):
        if not isclose(columns / rows, width / height, rel_tol=PROPORTION_TOLERANCE):
            return f"it is drawn on {columns} × {rows} pixels, and the upright picture has {width} × {height}"
    return None
