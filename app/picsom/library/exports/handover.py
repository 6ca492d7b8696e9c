"""The export formats that take files and their keywords to other programs. They take every file."""

import posixpath
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from sqlalchemy import Row

from picsom.errors import InputError, StorageError
from picsom.files import embedding, lists
from picsom.files.companions import sidecar_name
from picsom.files.delivery import Member, UniqueNames
from picsom.files.scanning import to_text
from picsom.files.sidecars import Sidecar, updated_sidecars, write_sidecar
from picsom.library.exports.job import ExportJob, safe_name
from picsom.library.exports.selection import Chosen
from picsom.storage.images import full_path


def paths(job: ExportJob) -> Iterator[bytes]:
    for _, file in _files(job):
        if "\n" in str(path := full_path(file)):  # the list's reader would take each half for a file
            job.leave_out(file, "The path has a line break in it.")
        else:
            yield lists.path_line(path)


def csv(job: ExportJob) -> Iterator[bytes]:
    entries = (
        lists.Entry(
            job.reference(file),
            [lists.Tag(each.keyword.path, each.source, each.probability) for each in image.taggings],
            image.taken,
            (file.details or {}).get("position"),
        )
        for image, file in _files(job)
    )
    return lists.keyword_csv(entries, job.images.selection.columns)


def copies(job: ExportJob) -> Iterator[Member]:
    names = UniqueNames()
    for _, file in _files(job):
        if original := job.original(file):
            yield Member(names.claim(file.path), original)


def tagged(job: ExportJob) -> Iterator[Member]:
    embedding.check_available()
    return _tagged(job)


def _tagged(job: ExportJob) -> Iterator[Member]:
    names, folders = UniqueNames(), _folder_names(job)
    for image, file in _files(job):
        if not (original := job.original(file)):
            continue
        try:
            copy = embedding.tagged_copy(original, image.keywords)
        except InputError as error:
            job.leave_out(file, error)
            continue
        yield Member(name := names.claim(folders[file.folder] + file.path), copy.content)
        if copy.sidecar:
            usual = sidecar_name(name)
            yield Member(names.claim(f"{name}.xmp" if usual in names else usual), copy.sidecar)


def xmp(job: ExportJob) -> Iterator[Member]:
    names, folders, written = UniqueNames(), _folder_names(job), set[Path]()
    for file, sidecar in _sidecars(job):
        name = folders[file.folder] + posixpath.join(posixpath.dirname(file.path), to_text(sidecar.path.name))
        if name not in names:
            yield Member(names.claim(name), sidecar.packet)
        elif sidecar.path not in written:  # with a number, it would be another image's sidecar
            job.leave_out(file, "Its sidecar's name differs from another's only in case.")
        written.add(sidecar.path)


def write_sidecars(job: ExportJob) -> None:
    for file, sidecar in _sidecars(job):
        try:
            if sidecar.changed:
                write_sidecar(sidecar, full_path(file))
        except StorageError as error:
            job.leave_out(file, error)


def _files(job: ExportJob) -> Iterator[tuple[Chosen, Row[Any]]]:
    return ((image, file) for image in job.images for file in image.files)


def _sidecars(job: ExportJob) -> Iterator[tuple[Row[Any], Sidecar]]:
    """Only of files that are as they were indexed: another image may have taken a path since."""
    for image, file in _files(job):
        if original := job.original(file, quietly=not image.keywords):
            try:
                yield from ((file, sidecar) for sidecar in updated_sidecars(original, image.keywords))
            except InputError as error:
                job.leave_out(file, error)


def _folder_names(job: ExportJob) -> dict[int, str]:
    """Several folders each get a subfolder, so that a sidecar's name stays that of its own image."""
    roots, names = job.images.roots, UniqueNames()
    if len(roots) == 1 or job.images.selection.filter.folder is not None:
        return dict.fromkeys(roots, "")
    return {
        folder: f"{names.claim(safe_name(PurePath(root).name) or '_')}/" for folder, root in roots.items()
    }
