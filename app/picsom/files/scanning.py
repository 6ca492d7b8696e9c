"""Find the images under a folder without opening any of them."""

import hashlib
import os
import re
import stat
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from picsom.files.companions import COMPANION_SUFFIXES, beside, companions
from picsom.files.formats import is_image_name, is_raw_name, suffix_of

METADATA_VERSION = 1
"""Part of every stamp. Raise it when `read_metadata` learns more, and all files are read again."""

# Thumbnails, snapshots and waste bins that file servers and desktops keep among the images.
_SYSTEM_FOLDERS = frozenset(
    {"@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot", "$recycle.bin", "recycler"}
    | {"system volume information", "lost+found", "__macosx"}
)
# Other programs' libraries, by suffix, and the folders in them that hold originals. The rest is previews.
_PACKAGES = {
    **dict.fromkeys(
        (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".cocatalog"),
        ("originals", "masters"),
    ),
    **dict.fromkeys((".lrdata", ".lrcat-data", ".imovielibrary", ".fcpbundle"), ()),
}
# A file whose time was never set on Windows dates from 1601, which 64 bits of nanoseconds cannot hold.
_TIMES = 2**63


class Found(NamedTuple):
    path: str
    """Relative to the folder, with "/", as `os.fsdecode` gives it."""
    size: int
    mtime_ns: int
    sidecars: int
    """A signed 64-bit stamp that changes when a sidecar does, or `METADATA_VERSION`."""


class Unreadable(NamedTuple):
    path: str
    """An image, or a directory whose contents are therefore unknown: "" is the folder itself."""
    reason: str


def scan(
    folder: Path,
    exclude: Collection[Path] = (),
    only: Collection[str] | None = None,
    skipped: Counter[str] | None = None,
) -> Iterator[Found | Unreadable]:
    """Every image under the folder, but for those in hidden, system and excluded directories.

    Links are followed. A directory is entered once, under its real name if it has one inside the folder.
    `only` narrows it to these relative paths, from `affected`, and what is below them.
    In `skipped`, the files that are neither images nor their companions are counted by suffix.
    """
    on_the_way = {parent.as_posix() for path in only or () for parent in Path(path).parents}
    root = Path(os.path.realpath(folder))
    excluded = [Path(os.path.realpath(path)) for path in exclude]
    entered = {_identity(path) for path in excluded if path.is_dir()}
    waiting = deque([("", only)])
    while waiting:
        relative, wanted = waiting.pop()
        directory = os.path.join(root, relative)
        try:
            if (identity := _identity(directory)) in entered:
                continue
            entered.add(identity)
            with os.scandir(directory) as listing:
                entries = {entry.name: entry for entry in listing if entry.name[0] != "."}
        except OSError as error:
            yield Unreadable(relative.rstrip("/"), f"The folder cannot be listed: {error.strerror}.")
            continue

        has_companions = any(name.endswith(COMPANION_SUFFIXES) for name in entries)
        parent, others, used = os.path.basename(directory.rstrip("/")), set[str](), set[str]()
        for name, entry in entries.items():
            below = None if wanted is None or relative + name in wanted else wanted
            if below is not None and relative + name not in on_the_way:
                continue
            try:
                if entry.is_dir():
                    if is_passed_over(name, parent):
                        continue
                    if not entry.is_symlink():
                        waiting.append((f"{relative}{name}/", below))
                    elif _may_follow(entry, root, excluded):
                        waiting.appendleft((f"{relative}{name}/", below))
                elif is_image_name(name) and stat.S_ISREG((status := entry.stat()).st_mode):
                    names = companions(name, entries.__contains__) if has_companions else []
                    used.update(names)
                    stamp = _stamp([entries[each] for each in names]) if names else METADATA_VERSION
                    yield Found(relative + name, status.st_size, status.st_mtime_ns % _TIMES, stamp)
                elif "." not in name and entry.is_symlink():
                    entry.stat()  # it may have led to a disk that is now unplugged
                else:
                    others.add(name)
            except OSError as error:
                what = "The link's target" if entry.is_symlink() else "The file"
                yield Unreadable(relative + name, f"{what} cannot be read: {error.strerror}.")
        if skipped is not None:
            skipped.update(suffix_of(to_text(name)) for name in others - used)


def affected(folder: Path, changed: Iterable[Path]) -> set[str] | None:
    """The relative paths to scan again after these have changed. None is the whole folder.

    Only a whole scan can tell under which name a directory that links lead to is entered.
    """
    paths, described = set(), defaultdict(set)
    for path in changed:
        if not path.is_relative_to(folder):
            continue
        parts = path.relative_to(folder).parts
        if any(map(is_passed_over, parts, (folder.name, *parts))):
            continue
        directory = path if os.path.isdir(path) else path.parent
        if path == folder or os.path.realpath(directory) != str(directory):
            return None
        if path.name.endswith(COMPANION_SUFFIXES):
            described[path.parent].add(path.name)
        elif is_image_name(path.name) or not os.path.isfile(path):
            paths.add(path)
        if is_raw_name(path.name):  # it takes NAME.xmp from the others, or leaves it to them
            described[path.parent].update(companions(path.name, beside(path)))
    for directory, names in described.items():
        with suppress(OSError):  # then the directory has changed too
            images = filter(is_image_name, os.listdir(directory) if names else ())
            paths |= {directory / name for name in images if companions(name, names.__contains__)}
    return {path.relative_to(folder).as_posix() for path in paths}


def is_passed_over(name: str, parent: str) -> bool:
    if (originals := _PACKAGES.get(suffix_of(parent))) is not None:
        return name.lower() not in originals
    return name[0] == "." or name.lower() in _SYSTEM_FOLDERS or _PACKAGES.get(suffix_of(name)) == ()


def is_unchanged(path: Path, size: int, mtime_ns: int) -> bool:
    """Whether the file is still as `scan` found it."""
    status = path.stat()
    return (status.st_size, status.st_mtime_ns % _TIMES) == (size, mtime_ns)


def _identity(directory: str | Path) -> tuple[int, int] | str:
    status = os.stat(directory)
    # Some network file systems have no inode numbers.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(directory)


def _may_follow(link: os.DirEntry[str], root: Path, excluded: list[Path]) -> bool:
    """A link to a parent of the folder is a loop that would bring in all its neighbours."""
    target = Path(os.path.realpath(link))
    return not root.is_relative_to(target) and not any(map(target.is_relative_to, excluded))


def _stamp(companions: list[os.DirEntry[str]]) -> int:
    statuses = {entry.name: entry.stat() for entry in companions if entry.is_file()}
    facts = ascii(
        [METADATA_VERSION, *((name, each.st_size, each.st_mtime_ns) for name, each in statuses.items())]
    )
    return int.from_bytes(hashlib.blake2b(facts.encode(), digest_size=8).digest(), signed=True)


def to_text(path: str) -> str:
    """Spell a path in valid UTF-8: a byte that is not becomes U+FFFD and two hexadecimal digits."""
    return path if path.isascii() else re.sub("[\ud800-\udfff\ufffd]", _spell_bytes, path)


def from_text(text: str) -> str:
    """The path that `to_text` spelled."""
    return re.sub("(?:\ufffd[0-9A-F]{2})+", _read_bytes, text)


def _spell_bytes(match: re.Match[str]) -> str:
    return "".join(f"\ufffd{byte:02X}" for byte in os.fsencode(match[0]))


def _read_bytes(match: re.Match[str]) -> str:
    return os.fsdecode(bytes.fromhex(match[0].replace("\ufffd", "")))
