"""The export formats that show where a keyword is."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import tee
from pathlib import Path

from PIL import Image

from picsom.errors import ConflictError, InputError, LimitError
from picsom.files import masks, yolo
from picsom.files.coco import Annotated, coco_json
from picsom.files.decoding import as_jpeg
from picsom.files.delivery import Member, UniqueNames
from picsom.files.opening import check_pixels
from picsom.files.shapes import Instance, union
from picsom.library.exports.job import ExportJob, safe_name
from picsom.library.exports.selection import Chosen
from picsom.library.focusing.types import FocusOptions
from picsom.library.geometry import mask_png
from picsom.library.outlines.types import Outline
from picsom.limits import MAX_DECODED_PIXELS

MAX_STEM_LENGTH = 60
YOLO_QUALITY = 95

Outlined = Iterator[tuple[Chosen, dict[str, list[Instance]]]]
"""Each image, with its objects by keyword."""


def coco(job: ExportJob) -> Iterator[bytes]:
    annotated = (
        Annotated(job.reference(image), image.size, _listed(objects)) for image, objects in _outlined(job)
    )
    return coco_json(job.images.subjects, annotated)


def yolo_files(job: ExportJob) -> Iterator[Member]:
    return _yolo_files(job, _outlined(job))


def mask_files(job: ExportJob) -> Iterator[Member]:
    names = UniqueNames()
    return (
        Member(
            names.claim(_png_name(keyword, image)),
            mask_png(union([one.shape for one in found], image.size)),
        )
        for image, objects in _outlined(job)
        for keyword, found in objects.items()
    )


def cutouts(job: ExportJob) -> Iterator[Member]:
    return _cutouts(job, _outlined(job))


def _yolo_files(job: ExportJob, outlined: Outlined) -> Iterator[Member]:
    classes, names = list(job.images.subjects), UniqueNames()
    splits: set[yolo.Split] = set()
    for image, objects in outlined:
        if not (original := job.original(image)):
            continue
        content: Path | bytes = original
        if not (suffix := yolo.suffix_if_upright(original, image.size)):
            if not (pixels := _decoded(job, image, original)):
                continue
            suffix, content = ".jpg", as_jpeg(pixels, YOLO_QUALITY)
        splits.add(split := yolo.split_of(image.id))
        # No subfolders: Ultralytics looks for the labels beside the last folder that is called "images".
        flat = safe_name(os.path.splitext(image.name)[0][-MAX_STEM_LENGTH:])
        stem = names.claim(f"{flat}.txt").removesuffix(".txt")
        yield Member(f"images/{split}/{stem}{suffix}", content)
        yield Member(f"labels/{split}/{stem}.txt", yolo.labels(classes, _listed(objects)))
    yield Member("data.yaml", yolo.data_yaml(classes, splits))


def _cutouts(job: ExportJob, outlined: Outlined) -> Iterator[Member]:
    names = UniqueNames()
    for image, objects in outlined:
        original = job.original(image) if any(objects.values()) else None
        if not original or not (pixels := _decoded(job, image, original)):
            continue
        for keyword, found in objects.items():
            if found:
                mask = union([instance.shape for instance in found], pixels.size)
                yield Member(names.claim(_png_name(keyword, image)), masks.cut_out_png(pixels, mask))


def _decoded(job: ExportJob, image: Chosen, original: Path) -> Image.Image | None:
    try:
        return job.context.decoders.decode(original, max(image.size)).image
    except InputError as error:
        job.leave_out(image, error)
        return None


def _outlined(job: ExportJob) -> Outlined:
    """Raises at once what would stop the export, and shapes the masks as they are asked for."""
    selection = job.images.selection
    if not job.images.subjects:
        raise InputError("Masks show where a keyword is: name one. Save a query as a keyword first.")
    options = FocusOptions("refined" if selection.approved else selection.method)
    if options.method != "refined":  # the paper's method refuses a keyword that every image has
        for keyword in job.images.subjects:
            job.focus.ranked(keyword, options, limit=0)

    chosen, ahead = tee(image for image in job.images if _can_be_outlined(job, image))
    found = job.outlines.many(((image.id, image.subjects) for image in ahead), options)
    return (
        (image, {name: _scored(outline) for name, outline in zip(image.subjects, own, strict=True)})
        for image, own in zip(chosen, found, strict=True)
    )


def _can_be_outlined(job: ExportJob, image: Chosen) -> bool:
    try:
        check_pixels(image.size, MAX_DECODED_PIXELS)
        job.context.view().row(image.number)
    except (LimitError, ConflictError) as error:
        job.leave_out(image, error)
        return False
    return True


def _scored(outline: Outline) -> list[Instance]:
    """In an export, a score is the mark of an object that no person has approved."""
    if outline.state == "approved":
        return [replace(instance, score=None) for instance in outline.objects]
    return [replace(one, score=1.0) if one.score is None else one for one in outline.objects]


def _listed(objects: dict[str, list[Instance]]) -> list[tuple[str, Instance]]:
    return [(keyword, instance) for keyword, found in objects.items() for instance in found]


def _png_name(keyword: str, image: Chosen) -> str:
    return f"{safe_name(keyword)}/{os.path.splitext(image.name)[0]}.png"
