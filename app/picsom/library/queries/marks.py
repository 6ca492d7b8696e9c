"""Turn a user's marks into entries of a query's log, and the log into the marks that hold."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from picsom.errors import InputError, LimitError
from picsom.library import geometry
from picsom.library.queries.types import Example, Mark
from picsom.library.view import View
from picsom.limits import MAX_EXAMPLES, MAX_MARKS
from picsom.relevance.feedback import Box
from picsom.storage import images, queries
from picsom.storage.history import pictures
from picsom.storage.writer import Writer


class MarkEntry(NamedTuple):
    round: int
    image: int | None
    upload: str | None
    relevant: bool | None
    box: Box | None = None
    mask: bytes | None = None
    probability: float | None = None
    """The model's, if the image was accepted in bulk."""

    @property
    def is_whole_image(self) -> bool:
        return self.image is not None and self.box is None


def _geometry(view: View, number: int | None, part: Example | Mark) -> tuple[Box | None, bytes | None]:
    if part.node is None:
        return geometry.checked_box(part.box) if part.box else None, None
    if part.box or number is None:
        raise InputError("A segment is one of a library image, and comes without a box.")
    mask = geometry.node_mask(view.image_rows.segmentation(view.row(number)), part.node)
    return geometry.box_around(mask), geometry.mask_png(mask)


def from_examples(db: Connection, view: View, examples: Sequence[Example]) -> list[MarkEntry]:
    if len(examples) > MAX_EXAMPLES:
        raise LimitError(f"{len(examples)} examples are over the limit of {MAX_EXAMPLES}.")
    entries = []
    for example in examples:
        if (example.image is None) == (example.upload is None):
            raise InputError("An example names either an image or an upload.")
        if example.upload is not None:
            queries.upload(db, example.upload)
        number = None if example.image is None else images.numbers_of(db, [example.image])[0]
        entries.append(MarkEntry(0, number, example.upload, True, *_geometry(view, number, example)))
    return entries


def from_marks(db: Connection, view: View, marks: Sequence[Mark], round_number: int) -> list[MarkEntry]:
    if len(marks) > MAX_MARKS:
        raise LimitError(f"{len(marks):,} marks at once are over the limit of {MAX_MARKS:,}.")
    whole = {(mark.image, mark.relevant) for mark in marks if mark.box is None and mark.node is None}
    for image, relevant in whole:
        if relevant and (image, False) in whole:
            raise InputError(f"The image {image} is marked both relevant and not relevant.")
    numbers = images.numbers_of(db, [mark.image for mark in marks])
    return [
        MarkEntry(round_number, number, None, mark.relevant, *_geometry(view, number, mark))
        for number, mark in zip(numbers, marks, strict=True)
    ]


def read_log(db: Connection, query: str) -> list[MarkEntry]:
    return [
        MarkEntry(made, image, upload, relevant, box and tuple(box), mask, probability)
        for made, image, upload, relevant, box, mask, probability in queries.mark_log(db, query)
    ]


def append(writer: Writer, query: str, entries: Iterable[MarkEntry]) -> None:
    queries.add_marks(writer, query, [entry._asdict() for entry in entries])


def summary(entries: Sequence[MarkEntry]) -> str:
    last = {entry.image: entry for entry in entries}.values()
    what = (
        pictures(len(last))
        if any(entry.is_whole_image for entry in last)
        else f"a part of {pictures(len(last))}"
    )
    verdicts = {entry.relevant for entry in last}
    if verdicts == {None}:
        return f"Unmarked {what}"
    return f"Marked {what}" if len(verdicts) != 1 else f"Said {'yes' if True in verdicts else 'no'} to {what}"


def standing(log: Iterable[MarkEntry]) -> tuple[MarkEntry, ...]:
    """The last word on each image and each part of one, in the order in which images were first marked.

    A no on a whole image, or taking its mark back, ends the marks on its parts.
    A yes on a part says more than one on the whole, and takes its place.
    """
    by_image: dict[object, dict[object, MarkEntry]] = {}
    for entry in log:
        parts = by_image.setdefault((entry.image, entry.upload), {})
        if entry.box is None and not entry.relevant:
            parts.clear()
        elif entry.box and entry.relevant:
            parts.pop((None, None), None)
        elif entry.relevant and any(part.relevant for part in parts.values()):
            continue
        parts[entry.box, entry.mask] = entry
    return tuple(
        entry for parts in by_image.values() for entry in parts.values() if entry.relevant is not None
    )
