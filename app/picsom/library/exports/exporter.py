"""Send an export to a browser, a file or a folder."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from secrets import token_hex
from threading import Lock

import numpy as np
from cachetools import LRUCache

from picsom.errors import InputError, NotFoundError
from picsom.files.delivery import Member, export_file, stream_zip, write_folder
from picsom.indexing.progress import Report
from picsom.library.context import CATALOGUE, LibraryContext
from picsom.library.exports import handover
from picsom.library.exports.formats import FORMATS, ExportFormat
from picsom.library.exports.job import ExportJob, ManyFiles, OneFile, safe_name
from picsom.library.exports.selection import SelectedImages, Selection
from picsom.library.focusing.focus import Focus
from picsom.library.outlines.outlines import Outlines
from picsom.library.queries.queries import Queries
from picsom.storage import folders
from picsom.storage.snapshot import NO_ROW

EVERYTHING = Selection()
KEPT_DOWNLOADS = 32


@dataclass(frozen=True)
class Exported:
    pictures: int
    """How many were selected."""
    left_out: list[str]
    """A line for each that could not be exported, with the reason."""


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    chunks: Iterator[bytes]
    outcome: Exported
    """Complete once the chunks have been read."""


@dataclass(frozen=True)
class ExportProgress:
    done: int
    total: int
    left_out: int


@dataclass
class _Prepared:
    kind: ExportFormat
    job: ExportJob


class Exports:
    def __init__(self, context: LibraryContext, queries: Queries, focus: Focus, outlines: Outlines) -> None:
        self._context, self._queries, self._focus, self._outlines = context, queries, focus, outlines
        self._prepared: LRUCache[str, _Prepared] = LRUCache(KEPT_DOWNLOADS)
        self._lock = Lock()

    def download(
        self, kind: ExportFormat, selection: Selection = EVERYTHING, report: Report | None = None
    ) -> Download:
        """One file, made as it is read. Formats of many files come as a ZIP."""
        return _download(kind, self._job(selection, report))

    def prepare(self, kind: ExportFormat, selection: Selection) -> tuple[str, Download]:
        """For a browser, which cannot put a large selection into an address: a token that stands for it."""
        job, token = self._job(selection), token_hex(16)
        download = _download(kind, job)
        with self._lock:
            self._prepared[token] = _Prepared(kind, job)
        return token, download

    def prepared(self, token: str) -> Download:
        prepared = self._find(token)
        prepared.job = replace(prepared.job, left_out=[])
        return _download(prepared.kind, prepared.job)

    def progress(self, token: str) -> ExportProgress:
        job = self._find(token).job
        return ExportProgress(job.images.done, len(job.images), len(job.left_out))

    def _find(self, token: str) -> _Prepared:
        with self._lock:
            if token not in self._prepared:
                raise NotFoundError("This download has expired. Export again.")
            return self._prepared[token]

    def write(
        self,
        kind: ExportFormat,
        out: Path | str,
        selection: Selection = EVERYTHING,
        report: Report | None = None,
    ) -> Exported:
        """Formats of many files fill a new folder, or a ZIP if that is the suffix of `out`."""
        form, job, out = _format(kind), self._job(selection, report), self._checked(out)
        if isinstance(form, ManyFiles) and out.suffix.lower() != ".zip":
            write_folder(form.make(job), out)
        else:
            chunks = _chunks(form, job)
            with export_file(out) as file:
                file.writelines(chunks)
        return _outcome(job)

    def write_sidecars(self, selection: Selection = EVERYTHING) -> Exported:
        """Update the XMP sidecars beside the originals. Only what PicSOM wrote is ever taken off."""
        handover.write_sidecars(job := self._job(selection))
        return _outcome(job)

    def write_vectors(self, out: Path | str) -> Exported:
        """An .npz with each file's relative path in `paths`, and its whole-image vector in `vectors`.

        The vector is the first network's embedding. A profile without one gives its descriptors side by side.
        """
        view = self._context.view()
        first_pass = self._context.profile().first_pass.spaces
        keys = [key for key in view.ready_index.spaces_of("images") if key in first_pass]
        with self._context.catalogue.reading() as db:
            # A folder that has moved is there twice.
            files = sorted({(file.path, file.image) for file in folders.paths(db)})
        rows = view.rows_of(image for _, image in files)
        paths = np.array([path for path, _ in files], str)[rows != NO_ROW]
        vectors = np.hstack([view.image_rows.vectors(key, rows[rows != NO_ROW])[:, 0] for key in keys])
        with export_file(self._checked(out)) as file:
            np.savez(file, paths=paths, vectors=vectors)
        return Exported(len(paths), [])

    def _job(self, selection: Selection, report: Report | None = None) -> ExportJob:
        return ExportJob(
            self._context,
            self._focus,
            self._outlines,
            SelectedImages(self._context, self._queries, selection, report),
        )

    def _checked(self, out: Path | str) -> Path:
        out, library = Path(out).expanduser(), self._context.settings.library.resolve()
        target = out.resolve()
        if target.is_relative_to(library / "derived") or (
            target.parent == library and CATALOGUE in target.name
        ):
            raise InputError(f"{out} is part of the library's own data. Choose another place.")
        return out


def _format(kind: ExportFormat) -> OneFile | ManyFiles:
    if kind not in FORMATS:
        raise InputError(f"There is no export format {kind!r}. Choose from {', '.join(FORMATS)}.")
    return FORMATS[kind]


def _download(kind: ExportFormat, job: ExportJob) -> Download:
    form = _format(kind)
    name = f"{safe_name(job.images.title)}-{kind}.{form.suffix}"
    return Download(name, form.media_type, _chunks(form, job), _outcome(job))


def _outcome(job: ExportJob) -> Exported:
    return Exported(len(job.images), job.left_out)


def _chunks(form: OneFile | ManyFiles, job: ExportJob) -> Iterator[bytes]:
    if isinstance(form, OneFile):
        return form.make(job)
    return stream_zip(_with_note(form.make(job), job.left_out))


def _with_note(members: Iterator[Member], left_out: list[str]) -> Iterator[Member]:
    """A download has no other way to say what it lacks."""
    yield from members
    if left_out:
        yield Member("left-out.txt", "".join(f"{line}\n" for line in left_out).encode())
