"""What each export format holds."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from picsom.arrays import Bools
from picsom.errors import InputError, LimitError
from picsom.files import lists, masks
from picsom.files.decoding import decode
from picsom.files.delivery import Member, Names
from picsom.files.opening import check_pixels
from picsom.files.scanning import to_text
from picsom.files.sidecars import updated_sidecar
from picsom.library.context import LibraryContext
from picsom.library.exports.selection import Chosen, SelectedImages
from picsom.limits import MAX_DECODED_PIXELS

FileFormat = Literal["paths", "csv", "coco"]
FolderFormat = Literal["copies", "xmp", "masks", "cutouts"]
ExportFormat = Literal[FileFormat, FolderFormat]

Region = Callable[[str, str], Bools]
"""Where a keyword is in the image with an id."""


def safe_name(keyword: str) -> str:
    """A keyword as one file name that every system accepts."""
    return re.sub(r'[<>:"/\\|?*]|^\.|\.$', "_", keyword[:60].strip())


class Contents:
    """One method for each format. An image that cannot be exported is named in `left_out`."""

    def __init__(self, context: LibraryContext, pictures: SelectedImages, region: Region) -> None:
        self._context, self.pictures, self._region = context, pictures, region
        self.left_out: list[str] = []

    def check_regions(self) -> None:
        """A keyword that cannot be focused must stop an export before it starts, not halfway."""
        if not self.pictures.subjects:
            raise InputError("Masks show where a keyword is: name one. Save a query as a keyword first.")
        untried = set(self.pictures.subjects)
        for picture in self.pictures:
            for keyword in untried.intersection(picture.subjects):
                self._region(keyword, picture.id)
            if not (untried := untried.difference(picture.subjects)):
                return

    def paths(self) -> Iterator[bytes]:
        for picture in self.pictures:
            if "\n" in str(picture.file):  # the list's reader would take each half for a file
                self.left_out.append(f"{picture.name}: The path has a line break in it.")
            else:
                yield lists.path_line(picture.file)

    def csv(self) -> Iterator[bytes]:
        return lists.keyword_csv((self._reference(picture), picture.keywords) for picture in self.pictures)

    def coco(self) -> Iterator[bytes]:
        annotated = (
            masks.Annotated(self._reference(picture), picture.size, self._regions(picture))
            for picture in self.pictures
        )
        return masks.coco_json(self.pictures.subjects, annotated)

    def copies(self) -> Iterator[Member]:
        names = Names()
        for picture in self.pictures:
            if original := self.original(picture):
                yield Member(names.claim(picture.name), original)

    def xmp(self) -> Iterator[Member]:
        names = Names()
        for picture in self.pictures:
            if picture.keywords and (sidecar := self.sidecar(picture)):
                beside = picture.name.rpartition("/")
                yield Member(names.claim(beside[0] + beside[1] + to_text(sidecar[0].name)), sidecar[1])

    def masks(self) -> Iterator[Member]:
        names = Names()
        for picture in self.pictures:
            for keyword, mask in self._regions(picture):
                yield Member(names.claim(_png_name(keyword, picture)), masks.mask_png(mask, picture.size))

    def cutouts(self) -> Iterator[Member]:
        names = Names()
        for picture in self.pictures:
            if not (original := self.original(picture)):
                continue
            try:
                image = decode(original, max(picture.size)).image
            except InputError as error:
                self.left_out.append(f"{picture.name}: {error}")
                continue
            for keyword, mask in self._regions(picture):
                yield Member(names.claim(_png_name(keyword, picture)), masks.cut_out_png(image, mask))

    def original(self, picture: Chosen) -> Path | None:
        original = self._context.original(picture.number)
        if original and os.access(original, os.R_OK):
            return original
        self.left_out.append(f"{picture.name}: The file is offline, or has changed since it was indexed.")
        return None

    def sidecar(self, picture: Chosen) -> tuple[Path, bytes] | None:
        """Without its folder, what a sidecar already holds is unknown, and a new one could replace it."""
        if not picture.file.exists():
            self.left_out.append(f"{picture.name}: The file is offline.")
            return None
        try:
            return updated_sidecar(picture.file, picture.keywords)
        except InputError as error:
            self.left_out.append(to_text(str(error)))
            return None

    def _regions(self, picture: Chosen) -> Iterator[tuple[str, Bools]]:
        try:
            check_pixels(picture.size, MAX_DECODED_PIXELS)
        except LimitError as error:
            self.left_out.append(f"{picture.name}: {error}")
            return
        for keyword in picture.subjects:
            if (mask := self._region(keyword, picture.id)).any():
                yield keyword, mask
            else:
                self.left_out.append(f"{picture.name}: No segment is left for {keyword!r}.")

    def _reference(self, picture: Chosen) -> str:
        """Two folders can hold the same relative path."""
        return picture.name if self.pictures.has_one_folder else to_text(picture.file.as_posix())


def _png_name(keyword: str, picture: Chosen) -> str:
    return f"{safe_name(keyword)}/{os.path.splitext(picture.name)[0]}.png"
