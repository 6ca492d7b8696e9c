"""The export formats that show where a keyword is."""

import os
from collections.abc import Iterator

from picsom.arrays import Bools
from picsom.errors import InputError, LimitError
from picsom.files import masks
from picsom.files.decoding import decode
from picsom.files.delivery import Member, Names
from picsom.files.opening import check_pixels
from picsom.library.exports.job import ExportJob, safe_name
from picsom.library.exports.selection import Chosen
from picsom.limits import MAX_DECODED_PIXELS


def coco(job: ExportJob) -> Iterator[bytes]:
    _check_regions(job)
    annotated = (
        masks.Annotated(job.reference(image), image.size, _regions(job, image)) for image in job.images
    )
    return masks.coco_json(job.images.subjects, annotated)


def mask_files(job: ExportJob) -> Iterator[Member]:
    _check_regions(job)
    names = Names()
    return (
        Member(names.claim(_png_name(keyword, image)), masks.mask_png(mask, image.size))
        for image in job.images
        for keyword, mask in _regions(job, image)
    )


def cutouts(job: ExportJob) -> Iterator[Member]:
    _check_regions(job)
    names = Names()
    return (member for image in job.images for member in _cutouts_of(job, image, names))


def _cutouts_of(job: ExportJob, image: Chosen, names: Names) -> Iterator[Member]:
    if not (original := job.original(image)):
        return
    try:
        pixels = decode(original, max(image.size)).image
    except InputError as error:
        job.leave_out(image, error)
        return
    for keyword, mask in _regions(job, image):
        yield Member(names.claim(_png_name(keyword, image)), masks.cut_out_png(pixels, mask))


def _check_regions(job: ExportJob) -> None:
    """A keyword that cannot be focused must stop an export before it starts, not halfway."""
    if not job.images.subjects:
        raise InputError("Masks show where a keyword is: name one. Save a query as a keyword first.")
    untried = set(job.images.subjects)
    for image in job.images:
        for keyword in untried.intersection(image.subjects):
            job.focus.region(keyword, image.id)
        if not (untried := untried.difference(image.subjects)):
            return


def _regions(job: ExportJob, image: Chosen) -> Iterator[tuple[str, Bools]]:
    try:
        check_pixels(image.size, MAX_DECODED_PIXELS)
    except LimitError as error:
        job.leave_out(image, error)
        return
    for keyword in image.subjects:
        if (mask := job.focus.region(keyword, image.id)).any():
            yield keyword, mask
        else:
            job.leave_out(image, f"No segment is left for {keyword!r}.")


def _png_name(keyword: str, image: Chosen) -> str:
    return f"{safe_name(keyword)}/{os.path.splitext(image.name)[0]}.png"
