"""One export under way: its images, and what it had to leave out."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from picsom.files.delivery import Member
from picsom.files.scanning import to_text
from picsom.library.context import LibraryContext
from picsom.library.exports.selection import Chosen, SelectedImages
from picsom.library.focusing.focus import Focus
from picsom.library.outlines.outlines import Outlines
from picsom.storage.images import full_path, holds_its_image


@dataclass(frozen=True)
class ExportJob:
    context: LibraryContext
    focus: Focus
    outlines: Outlines
    images: SelectedImages
    left_out: list[str] = field(default_factory=list)

    def leave_out(self, what: Chosen | Row[Any], reason: object) -> None:
        self.left_out.append(f"{_file(what).path}: {to_text(str(reason))}")

    def original(self, what: Chosen | Row[Any], *, quietly: bool = False) -> Path | None:
        """That very file, since a copy may have other metadata. None if it had to be left out."""
        file = _file(what)
        with self.context.catalogue.reading() as db:
            if holds_its_image(db, file) and os.access(full_path(file), os.R_OK):
                return full_path(file)
        if not quietly:
            self.leave_out(file, "The file is offline, or has changed since it was indexed.")
        return None

    def reference(self, what: Chosen | Row[Any]) -> str:
        """Two folders can hold the same relative path."""
        file = _file(what)
        return file.path if len(self.images.roots) == 1 else to_text(full_path(file).as_posix())


def _file(what: Chosen | Row[Any]) -> Row[Any]:
    """An image stands for its first file."""
    return what.files[0] if isinstance(what, Chosen) else what


@dataclass(frozen=True)
class OneFile:
    make: Callable[[ExportJob], Iterator[bytes]]
    """Raises at once if the export cannot start, and does its work as the result is read."""
    suffix: str
    media_type: str


@dataclass(frozen=True)
class ManyFiles:
    make: Callable[[ExportJob], Iterator[Member]]
    """As for `OneFile`."""
    suffix = "zip"
    media_type = "application/zip"


def safe_name(keyword: str) -> str:
    """A keyword as one file name that every system accepts."""
    return re.sub(r'[<>:"/\\|?*]|^\.|\.$', "_", keyword[:60].strip())
