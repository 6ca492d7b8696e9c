"""Write images' paths and keywords as text."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from picsom.files.cells import guard


def path_line(path: Path) -> bytes:
    """In the file system's own bytes, for `xargs` or `rsync --files-from`."""
    return os.fsencode(path) + b"\n"


def keyword_csv(images: Iterable[tuple[str, Sequence[str]]]) -> Iterator[bytes]:
    """One row for each image and keyword. Without the byte-order mark, Excel would not read UTF-8."""
    yield "path,keyword\r\n".encode("utf-8-sig")
    for path, keywords in images:
        rows = io.StringIO()
        csv.writer(rows).writerows((guard(path), guard(keyword)) for keyword in keywords or [""])
        yield rows.getvalue().encode()
