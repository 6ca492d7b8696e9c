"""Send an export to a browser, a file or a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

from picsom.descriptors import DESCRIPTORS
from picsom.errors import InputError, StorageError
from picsom.files.delivery import Member, export_file, replacing, stream_zip, write_folder
from picsom.library.context import CATALOGUE, LibraryContext
from picsom.library.exports.formats import Contents, ExportFormat, FolderFormat, Region, safe_name
from picsom.library.exports.selection import SelectedImages, Selection
from picsom.library.queries.queries import Queries
from picsom.relevance.feedback import WORDS
from picsom.storage import folders
from picsom.storage.snapshot import NO_ROW

EVERYTHING = Selection()
_NEED_REGIONS = ("masks", "cutouts", "coco")
_FILE_TYPES = {
    "paths": ("txt", "text/plain"),
    "csv": ("csv", "text/csv"),
    "coco": ("json", "application/json"),
}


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


class Exports:
    def __init__(self, context: LibraryContext, queries: Queries, region: Region) -> None:
        self._context, self._queries, self._region = context, queries, region

    def download(self, kind: ExportFormat, selection: Selection = EVERYTHING) -> Download:
        """One file, made as it is read. Formats of many files come as a ZIP."""
        contents = self._contents(kind, selection)
        suffix, media_type = _FILE_TYPES.get(kind, ("zip", "application/zip"))
        subject = "-".join(contents.pictures.subjects) or "picsom"
        outcome = Exported(len(contents.pictures), contents.left_out)
        return Download(f"{safe_name(subject)}-{kind}.{suffix}", media_type, _chunks(contents, kind), outcome)

    def write(self, kind: ExportFormat, out: Path | str, selection: Selection = EVERYTHING) -> Exported:
        """Formats of many files fill a new folder, or a ZIP if that is the suffix of `out`."""
        contents, out = self._contents(kind, selection), self._checked(out)
        if kind in get_args(FolderFormat) and out.suffix.lower() != ".zip":
            write_folder(getattr(contents, kind)(), out)
        else:
            with export_file(out) as file:
                file.writelines(_chunks(contents, kind))
        return Exported(len(contents.pictures), contents.left_out)

    def write_sidecars(self, selection: Selection = EVERYTHING) -> Exported:
        """Add the keywords to XMP sidecars beside the originals. Nothing is taken out of a sidecar."""
        contents = self._contents("xmp", selection)
        for picture in contents.pictures:
            if picture.keywords and (sidecar := contents.sidecar(picture)):
                path, packet = sidecar
                if path.exists() and path.read_bytes() == packet:
                    continue
                try:
                    with replacing(path) as file:
                        file.write(packet)
                except StorageError as error:
                    contents.left_out.append(str(error))
        return Exported(len(contents.pictures), contents.left_out)

    def write_vectors(self, out: Path | str) -> Exported:
        """An .npz with each file's relative path in `paths`, and its whole-image vector in `vectors`.

        The vector is the network's own embedding. A profile without one gives its descriptors side by side.
        """
        view = self._context.view()
        keys = [key for key in view.ready_index.spaces if key.kind == "images" and key != WORDS]
        keys = [key for key in keys if DESCRIPTORS[key.descriptor].network] or sorted(keys, key=str)
        with self._context.catalogue.reading() as db:
            files = sorted(folders.paths(db), key=lambda file: (file.path, file.folder))
        rows = view.rows_of(file.image for file in files)
        paths = np.array([file.path for file in files], str)[rows != NO_ROW]
        vectors = np.hstack([view.image_rows.vectors(key, rows[rows != NO_ROW])[:, 0] for key in keys])
        with export_file(self._checked(out)) as file:
            np.savez(file, paths=paths, vectors=vectors)
        return Exported(len(paths), [])

    def _contents(self, kind: ExportFormat, selection: Selection) -> Contents:
        if kind not in get_args(ExportFormat):
            raise InputError(
                f"There is no export format {kind!r}. Choose from {', '.join(get_args(ExportFormat))}."
            )
        contents = Contents(
            self._context, SelectedImages(self._context, self._queries, selection), self._region
        )
        if kind in _NEED_REGIONS:
            contents.check_regions()
        return contents

    def _checked(self, out: Path | str) -> Path:
        out, library = Path(out).expanduser(), self._context.settings.library.resolve()
        target = out.resolve()
        if target.is_relative_to(library / "derived") or (
            target.parent == library and CATALOGUE in target.name
        ):
            raise InputError(f"{out} is part of the library's own data. Choose another place.")
        return out


def _chunks(contents: Contents, kind: ExportFormat) -> Iterator[bytes]:
    made = getattr(contents, kind)()
    return stream_zip(_with_note(made, contents.left_out)) if kind in get_args(FolderFormat) else made


def _with_note(members: Iterator[Member], left_out: list[str]) -> Iterator[Member]:
    """A download has no other way to say what it lacks."""
    yield from members
    if left_out:
        yield Member("left-out.txt", "".join(f"{line}\n" for line in left_out).encode())
