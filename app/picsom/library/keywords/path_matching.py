"""Find the images that a keyword file means by its paths."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from picsom.files.keywords import keyword_key

_ABSOLUTE = re.compile(r"/|~|\w+:/")


class _File(NamedTuple):
    folder: int
    path: str
    """Without case."""
    image: int


class PathMatcher:
    """Tries the path as it is, and then, whatever its case or Unicode form:

    - the end of an image's path, such as a bare file name, with or without the extension;
    - its own end, since the keyword file may have been written in another directory or on another machine.
      A folder lay in one place, though. So only the beginning that most rows share may be left off, and
      none if rows fit as they are: beside `a.jpg`, a row for `backup/a.jpg` means another file.
    """

    def __init__(self, roots: Mapping[int, str], files: Iterable[Any], preferred: int | None) -> None:
        """``files`` gives a folder's id, a path in it and an image's number."""
        self._preferred = preferred
        self._names = {folder: keyword_key(PurePosixPath(root).name) for folder, root in roots.items()}
        self._exact: dict[str, list[_File]] = defaultdict(list)
        self._folded: dict[str, list[_File]] = defaultdict(list)
        self._endings: dict[str, list[_File]] = defaultdict(list)
        for folder, path, image in files:
            file = _File(folder, keyword_key(path), image)
            self._exact[path].append(file)
            self._exact[f"{roots[folder]}/{path}"].append(file)
            self._folded[file.path].append(file)
            for ending in _endings(f"{self._names[folder]}/{file.path}"):
                self._endings[ending].append(file)
                self._endings[ending.rpartition(".")[0]].append(file)

    def match(self, paths: Collection[str]) -> dict[str, set[int]]:
        """For each of a keyword file's paths, its images: more than one if it is ambiguous."""
        found = {path: self._exact.get(path) or self._folded.get(keyword_key(path), []) for path in paths}
        named = {file for files in found.values() for file in files}
        for path in paths:
            found[path] = found[path] or self._by_ending(keyword_key(path), named)
        placed = {_frame(path, file) for path, files in found.items() for file in files}
        longer = {path: self._by_own_ending(keyword_key(path)) for path in paths if not found[path]}
        votes: dict[tuple[int, bool], Counter[str]] = defaultdict(Counter)
        for path, files in longer.items():
            for file in files:
                votes[_frame(path, file)][_beginning(path, file)] += 1
        bases = {frame: self._base(frame[0], votes[frame]) for frame in votes.keys() - placed}
        for path, files in longer.items():
            found[path] = [file for file in files if bases.get(_frame(path, file)) == _beginning(path, file)]
        return {path: self._images(files) for path, files in found.items()}

    def _by_ending(self, folded: str, named: Collection[_File]) -> list[_File]:
        """A file that another row names in full is not what a shorter path means."""
        files = self._endings.get(folded, [])
        return [] if len(files) == 1 and files[0] in named and files[0].path.endswith(f"/{folded}") else files

    def _by_own_ending(self, folded: str) -> list[_File]:
        return next((self._folded[end] for end in _endings(folded) if end in self._folded), [])

    def _base(self, folder: int, votes: Counter[str]) -> str | None:
        """Where the folder lay for whoever wrote the rows. None if two places are as likely."""

        def support(beginning: str) -> tuple[int, bool, int]:
            return (
                votes[beginning],
                f"/{beginning}".endswith(f"/{self._names[folder]}/"),
                -beginning.count("/"),
            )

        best, *others = sorted(votes, key=support, reverse=True)
        return None if others and support(others[0]) == support(best) else best

    def _images(self, files: list[_File]) -> set[int]:
        preferred = {file.image for file in files if file.folder == self._preferred}
        return preferred or {file.image for file in files}


def _frame(path: str, file: _File) -> tuple[int, bool]:
    """Absolute and relative paths start from different places."""
    return file.folder, bool(_ABSOLUTE.match(path))


def _beginning(path: str, file: _File) -> str:
    return keyword_key(path).removesuffix(file.path)


def _endings(path: str) -> list[str]:
    """The longest first."""
    names = path.split("/")
    return ["/".join(names[start:]) for start in range(len(names))]
