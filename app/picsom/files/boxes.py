"""The boxes of which JPEG 2000, JPEG XL, AVIF, HEIC and Canon's CR3 files are made (ISO 14496-12, 4.2)."""

import io
from collections.abc import Iterator
from typing import IO

from picsom.limits import MAX_METADATA_BYTES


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


def find_box(file: IO[bytes], *path: bytes, most: int = MAX_METADATA_BYTES) -> bytes:
    """The content of the first box that lies within boxes of these kinds, or nothing."""
    start, end = 0, file.seek(0, io.SEEK_END)
    for wanted in path:
        if not (found := next((box for box in boxes(file, start, end) if box[0] == wanted), None)):
            return b""
        start, end = found[1] + 4 * (wanted == b"meta"), found[2]  # which begins with a version and flags
    return file.read(min(end - start, most))
