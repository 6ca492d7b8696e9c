"""What is known about a set: which images have each keyword, and where in them it is."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from picsom.arrays import Bools, Floats
from picsom.errors import InputError
from picsom.files.keyword_files import read_keyword_file
from picsom.library import ImageInfo
from picsom.segmentation import Segmentation

IGNORED = 255


class TrueMask(NamedTuple):
    inside: Bools
    """The keyword's pixels."""
    counted: Bools
    """The pixels that are not marked to be ignored."""

    def overlap(self, mask: Image.Image) -> float:
        """Intersection over union with a grey mask of any size."""
        guess = np.asarray(mask.resize(self.inside.shape[::-1], Image.Resampling.BILINEAR)) >= 128
        return float((guess & self.inside).sum() / ((guess | self.inside) & self.counted).sum())

    def segments(self, tree: Segmentation) -> tuple[Bools, Floats]:
        """Whether each node is true, which is over half inside, and its overlap."""
        labels = np.asarray(
            Image.fromarray(tree.labels).resize(self.inside.shape[::-1], Image.Resampling.NEAREST)
        )
        inside, counted = (tree.under @ np.bincount(labels[part], minlength=tree.leaves) for part in self)
        return 2 * inside > counted, inside / (counted + self.inside.sum() - inside)


class Truth:
    """Reads ``keywords.csv``, ``classes.txt`` and ``masks/``. Images are named by their ids."""

    def __init__(self, folder: Path, images: Iterable[ImageInfo]) -> None:
        ids = {path: image.id for image in images for path in image.paths}
        # An id is a content hash, so in this order file names have no say in a sample.
        self.images = sorted(set(ids.values()))
        rows = read_keyword_file(folder / "keywords.csv")
        self.unmatched = sum(row.path not in ids for row in rows)
        """Rows whose image is missing or unreadable."""
        members = defaultdict(set)
        for row in rows:
            if row.path in ids:
                members[row.keyword[-1]].add(ids[row.path])
        self.members = {keyword: sorted(members[keyword]) for keyword in sorted(members)}
        masks = {(folder / "masks" / path).with_suffix(".png"): image for path, image in ids.items()}
        self._masks = {image: file for file, image in masks.items() if file.is_file()}
        self._classes = _read_classes(folder / "classes.txt") if self._masks else []

    def outline(self, keyword: str, image: str) -> TrueMask | None:
        """None where the image has no mask, or the keyword no pixel in it."""
        if keyword not in self._classes or image not in self._masks:
            return None
        try:
            with Image.open(self._masks[image]) as mask:
                values = np.asarray(mask)
        except OSError as error:
            raise InputError(f"The mask {self._masks[image]} cannot be read: {error}") from error
        if values.ndim != 2:
            raise InputError(f"The mask {self._masks[image]} must be grey or indexed, not in colour.")
        inside = values == self._classes.index(keyword) + 1
        return TrueMask(inside, values != IGNORED) if inside.any() else None

    def outlined(self, keyword: str) -> list[str]:
        return [image for image in self.members[keyword] if self.outline(keyword, image)]


def _read_classes(file: Path) -> list[str]:
    try:
        return [line.strip() for line in file.read_text("utf-8-sig").splitlines()]
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Masks need {file}, in UTF-8, to name their values: {error}") from error
