"""Find the image that a keyword file means by a path."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from picsom.files.keywords import keyword_key


class PathMatcher:
    """Tries the path as it is, and then, whatever its case or Unicode form:

    - its end, since the file may have been written in another directory or on another machine;
    - the end of an image's path, such as a bare file name, with or without the extension.
    """

    def __init__(self, roots: Mapping[int, str], files: Iterable[Any], preferred: int | None) -> None:
        """``files`` gives a folder's id, a path in it and an image's number."""
        self._preferred = preferred
        self._exact: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._folded: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._endings: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for folder, path, image in files:
            entry, folded = (folder, image), keyword_key(path)
            self._exact[path].append(entry)
            self._exact[f"{roots[folder]}/{path}"].append(entry)
            self._folded[folded].append(entry)
            for ending in _endings(f"{keyword_key(PurePosixPath(roots[folder]).name)}/{folded}"):
                self._endings[ending].append(entry)
                self._endings[ending.rpartition(".")[0]].append(entry)

    def images(self, path: str) -> set[int]:
        """More than one if the path is ambiguous."""
        folded = keyword_key(path)
        entries = self._exact.get(path) or self._folded.get(folded) or self._endings.get(folded)
        entries = entries or next((self._folded[end] for end in _endings(folded) if end in self._folded), [])
        preferred = {image for folder, image in entries if folder == self._preferred}
        return preferred or {image for _, image in entries}


def _endings(path: str) -> list[str]:
    """The longest first."""
    names = path.split("/")
    return ["/".join(names[start:]) for start in range(len(names))]
