"""Which names are taken for images and sidecars. An image's content, not its name, decides its format."""

from pathlib import Path

RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos", ".mrw"}
    | {".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)
IMAGE_SUFFIXES = (
    RAW_SUFFIXES
    | {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".avif", ".gif", ".bmp"}
    | {".heic", ".heif", ".hif"}
)
SIDECAR_SUFFIXES = (".xmp", ".XMP")


def is_image_name(name: str) -> bool:
    return name[name.rfind(".") :].lower() in IMAGE_SUFFIXES


def sidecar_names(name: str) -> list[str]:
    """The names that an image's sidecars may have: digiKam's and darktable's first, then Adobe's."""
    return [base + suffix for base in (name, name.rpartition(".")[0]) for suffix in SIDECAR_SUFFIXES]


def sidecars_of(picture: Path) -> list[Path]:
    """The sidecars that exist."""
    return [path for name in sidecar_names(picture.name) if (path := picture.with_name(name)).is_file()]
