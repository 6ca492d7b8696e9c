"""The boxes of which JPEG 2000, JPEG XL, AVIF, HEIC and Canon's CR3 files are made (ISO 14496-12, 4.2)."""

from collections.abc import Iterator
from typing import IO


def is_boxed(head: bytes) -> bool:
    """Of the kinds whose metadata has boxes of its own. In AVIF and HEIC it is an item, like the image."""
    return head[4:8] in (b"jP  ", b"JXL ") or head[4:12] == b"ftypcrx "


def boxes(file: IO[bytes], start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Each box's kind, and where its content starts and ends. The file is left at that start."""
    while start + 8 <= end:
        file.seek(start)
        size, kind = int.from_bytes(file.read(4)), file.read(4)
        size = int.from_bytes(file.read(8)) if size == 1 else size or end - start
        if size < file.tell() - start:
            return
        yield kind, file.tell(), min(start + size, end)
        start += size
