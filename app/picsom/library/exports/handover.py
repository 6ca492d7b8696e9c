"""The export formats that take files and their keywords to other programs."""

from collections.abc import Iterator
from pathlib import Path

from picsom.errors import InputError
from picsom.files import lists
from picsom.files.delivery import Member, Names
from picsom.files.scanning import to_text
from picsom.files.sidecars import updated_sidecar
from picsom.library.exports.job import ExportJob
from picsom.library.exports.selection import Chosen


def paths(job: ExportJob) -> Iterator[bytes]:
    for image in job.images:
        if "\n" in str(image.file):  # the list's reader would take each half for a file
            job.leave_out(image, "The path has a line break in it.")
        else:
            yield lists.path_line(image.file)


def csv(job: ExportJob) -> Iterator[bytes]:
    return lists.keyword_csv((job.reference(image), image.keywords) for image in job.images)


def copies(job: ExportJob) -> Iterator[Member]:
    names = Names()
    for image in job.images:
        if original := job.original(image):
            yield Member(names.claim(image.name), original)


def xmp(job: ExportJob) -> Iterator[Member]:
    names = Names()
    for image in job.images:
        if image.keywords and (found := sidecar(job, image)):
            beside = image.name.rpartition("/")
            yield Member(names.claim(beside[0] + beside[1] + to_text(found[0].name)), found[1])


def sidecar(job: ExportJob, image: Chosen) -> tuple[Path, bytes] | None:
    """Without its folder, what a sidecar already holds is unknown, and a new one could replace it."""
    if not image.file.exists():
        job.leave_out(image, "The file is offline.")
        return None
    try:
        return updated_sidecar(image.file, image.keywords)
    except InputError as error:
        job.left_out.append(to_text(str(error)))
        return None
