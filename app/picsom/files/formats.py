"""Which names are taken for images. An image's content, not its name, decides its format."""

RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos", ".mrw"}
    | {".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)
_JPEG_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"})
IMAGE_SUFFIXES = (
    RAW_SUFFIXES
    | _JPEG_SUFFIXES
    | {".png", ".tif", ".tiff", ".webp", ".avif", ".gif", ".bmp", ".heic", ".heif", ".hif"}
    | {".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx", ".jxl", ".psd", ".psb", ".tga"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".pam", ".pfm"}
)
SIDECAR_SUFFIXES = (".xmp", ".XMP")


def suffix_of(name: str) -> str:
    """In lower case, with its dot; "" if there is none."""
    return name[name.rfind(".") :].lower() if "." in name else ""


def is_image_name(name: str) -> bool:
    return suffix_of(name) in IMAGE_SUFFIXES


def is_raw_name(name: str) -> bool:
    return suffix_of(name) in RAW_SUFFIXES


def may_decode_differently(name: str) -> bool:
    """Whether format 1 may hold a wrong rendering: of deep samples, high dynamic range or transparency."""
    return suffix_of(name) not in RAW_SUFFIXES | _JPEG_SUFFIXES
