"""Which of the files beside an image describe it: XMP sidecars, and the JSON of Google Takeout."""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from picsom.files.formats import IMAGE_SUFFIXES, RAW_SUFFIXES, SIDECAR_SUFFIXES, is_raw_name, suffix_of

Exists = Callable[[str], bool]
"""Whether the image's directory has a file of this name."""

COMPANION_SUFFIXES = (*SIDECAR_SUFFIXES, ".json")
_PROPRIETARY_RAW = RAW_SUFFIXES - {".dng"}
# Takeout puts a duplicate's number last, gives an edited copy no file of its own, and clips long names.
_TAKEOUT_NAME = re.compile(
    r"(.*?)(?:-edited|-bearbeitet|-modifié|-editado|-modificato|-bewerkt|-muokattu|-redigerad|-編集済み)?"
    r"(\(\d+\))?(\.[^.]*)",
    re.DOTALL,
)
_TAKEOUT_LENGTH = 46


def beside(image: Path) -> Exists:
    """A name that is too long for the file system does not exist."""
    return lambda name: os.path.isfile(image.parent / name)


def sidecar_name(image: str) -> str:
    """Lightroom looks for a RAW file's sidecar under its stem; other programs add to the whole name."""
    return f"{_stem(image)}.xmp" if is_raw_name(image) else f"{image}.xmp"


def companions(image: str, exists: Exists) -> list[str]:
    return sidecars_to_read(image, exists) + takeout_files(image, exists)


def sidecars_to_read(image: str, exists: Exists) -> list[str]:
    """The sidecars that exist: digiKam's and darktable's first, then Adobe's."""
    adobe = _sidecar(_stem(image), exists)
    return _sidecar(image, exists) + (
        [] if not adobe or _has_sibling(image, _betters(image), exists) else adobe
    )


def sidecars_to_write(image: str, exists: Exists) -> list[str]:
    """Those that exist and are this image's alone, or else the one that its editors look for."""
    is_raw = is_raw_name(image)
    rivals = (_betters(image) or _PROPRIETARY_RAW) if is_raw else IMAGE_SUFFIXES
    own, adobe = _sidecar(image, exists), _sidecar(_stem(image), exists)
    if (adobe or is_raw) and _has_sibling(image, rivals, exists):
        return own or [f"{image}.xmp"]
    return own + adobe or [sidecar_name(image)]


def takeout_files(image: str, exists: Exists) -> list[str]:
    """The one that fits best, if there is any."""
    match = _TAKEOUT_NAME.fullmatch(image)
    spellings = [(image, ""), *([(match[1] + match[3], match[2] or "")] if match else [])]
    names = (
        f"{(name + ending)[:_TAKEOUT_LENGTH]}{number}.json"
        for name, number in spellings
        for ending in (".supplemental-metadata", "")
    )
    candidates = f"{image}.supplemental-metadata.json", *names, f"{_stem(image)}.json"
    return next(([name] for name in candidates if exists(name)), [])


def _stem(image: str) -> str:
    return image.rpartition(".")[0]


def _sidecar(base: str, exists: Exists) -> list[str]:
    return next(([base + suffix] for suffix in SIDECAR_SUFFIXES if exists(base + suffix)), [])


def _betters(image: str) -> Collection[str]:
    """The kinds with a better claim to NAME.xmp. Adobe's programs keep a DNG's metadata inside it."""
    suffix = suffix_of(image)
    return () if suffix in _PROPRIETARY_RAW else _PROPRIETARY_RAW if suffix == ".dng" else RAW_SUFFIXES


def _has_sibling(image: str, suffixes: Collection[str], exists: Exists) -> bool:
    stem, own = _stem(image), suffix_of(image)
    return any(exists(stem + each) or exists(stem + each.upper()) for each in suffixes if each != own)
