"""One export under way: its images, and what it had to leave out."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from picsom.files.delivery import Member
from picsom.files.scanning import to_text
from picsom.library.context import LibraryContext
from picsom.library.exports.selection import Chosen, SelectedImages
from picsom.library.focusing.focus import Focus
from picsom.library.outlines.outlines import Outlines


@dataclass(frozen=True)
class ExportJob:
    context: LibraryContext
    focus: Focus
    outlines: Outlines
    images: SelectedImages
    left_out: list[str] = field(default_factory=list)

    def leave_out(self, image: Chosen, reason: object) -> None:
        self.left_out.append(f"{image.name}: {to_text(str(reason))}")

    def original(self, image: Chosen) -> Path | None:
        """None if it had to be left out."""
        original = self.context.original(image.number)
        if original and os.access(original, os.R_OK):
            return original
        self.leave_out(image, "The file is offline, or has changed since it was indexed.")
        return None

    def reference(self, image: Chosen) -> str:
        """Two folders can hold the same relative path."""
        return image.name if self.images.has_one_folder else to_text(image.file.as_posix())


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
