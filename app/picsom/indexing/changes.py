"""Compare a folder with what the catalogue remembers of it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from picsom.files.scanning import Found, Unreadable, to_text
from picsom.indexing.reading import Task
from picsom.storage.folders import Stamp


@dataclass
class Changes:
    seen: int = 0
    to_read: list[Task] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    skipped: dict[str, int] | None = None
    """Files that are no images, by extension, if the whole folder was looked through."""


def compare(
    folder: int,
    root: Path,
    entries: Iterable[Found | Unreadable],
    known: dict[str, Stamp],
    again: Collection[str],
) -> Changes:
    """Empties ``known`` as it goes. The paths in ``again`` are read even if they look unchanged."""
    changes = Changes()
    for entry in entries:
        path = to_text(entry.path)
        stamp = known.pop(path, None)
        if isinstance(entry, Unreadable):
            changes.unreadable.append(entry)
            continue
        changes.seen += 1
        if stamp != entry[1:] or path in again:
            changes.to_read.append(Task(folder, root, entry.path, entry[1:]))
    # Files in a directory that cannot be listed just now are not gone.
    unlisted = tuple(f"{to_text(entry.path)}/" for entry in changes.unreadable)
    changes.gone = [path for path in known if not path.startswith(unlisted)]
    return changes
