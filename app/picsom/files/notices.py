"""Hear from the operating system which paths under some folders have changed."""

import logging
import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import watchfiles

from picsom.files.scanning import is_passed_over, to_text

QUIET_MILLISECONDS = 300
LONGEST_MILLISECONDS = 10_000
"""Changes are gathered until they pause, or for this long."""
log = logging.getLogger("picsom")


class Notices:
    def __init__(self, own: Path, tell: Callable[[set[Path] | None], None]) -> None:
        """`tell` gets None when anything may have changed. What is written under `own` is no news."""
        self._own, self._tell = own.resolve(), tell
        self._roots: dict[Path, tuple[int, int] | None] | None = None
        self._listening: tuple[threading.Event, threading.Thread] | None = None

    def follow(self, folders: Iterable[Path]) -> set[Path]:
        """From now on, these and no others. A disk that has come back is listened to afresh.

        Returns the folders that have been added, plugged in or unplugged since an earlier call.
        """
        before, self._roots = self._roots, {folder: _identity(folder) for folder in folders}
        if self._roots == before:
            return set()
        if self._listening:
            self._listening[0].set()
            self._listening[1].join()
        self._listening = None
        if roots := [folder for folder, identity in self._roots.items() if identity]:
            stop, ready = threading.Event(), threading.Event()
            thread = threading.Thread(target=self._listen, args=(roots, stop, ready), daemon=True)
            self._listening = stop, thread
            thread.start()
            # A change between a scan and the start of listening would be missed by both.
            ready.wait(LONGEST_MILLISECONDS / 1000)
        return set() if before is None else {folder for folder, _ in self._roots.items() - before.items()}

    def _listen(self, roots: Collection[Path], stop: threading.Event, ready: threading.Event) -> None:
        while not stop.is_set():
            is_late, has_worked = ready.is_set(), False
            try:
                for changes in _changes(roots, stop):
                    if is_late and not has_worked:
                        self._tell(None)
                    has_worked = True
                    ready.set()
                    if paths := {path for path in changes if self._is_news(path, roots)}:
                        self._tell(paths)
            except (OSError, RuntimeError, UnicodeError) as error:
                # A name that is not UTF-8 ends the listening, which is then begun again.
                if not has_worked:
                    log.warning("Changes are noticed only by the regular rescan: %s", error)
                    break
        ready.set()

    def _is_news(self, path: Path, roots: Collection[Path]) -> bool:
        """Images may be kept inside the library's own folder, as the demo's are."""
        return not path.is_relative_to(self._own) or any(
            self._own in root.parents and path.is_relative_to(root) for root in roots
        )


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _changes(roots: Collection[Path], stop: threading.Event) -> Iterator[set[Path]]:
    """Empty sets tell that it is listening. It ends when it must be begun again."""
    whole = _watch(roots, stop, recursive=True)
    try:
        first = next(whole, set())
    except OSError:
        # Linux watches each directory by itself, and watchfiles gives up at the first that is unreadable
        # or over the system's limit. Those that the scan enters may still be within reach.
        directories = {directory for root in roots for directory in _readable_directories(root)}
        for changes in _watch(directories, stop, recursive=False):
            yield changes
            if any(_is_entered(path) for path in changes):
                return
    else:
        yield first
        yield from whole


def _readable_directories(root: Path) -> Iterator[Path]:
    for directory, names, _ in os.walk(root):
        names[:] = [name for name in names if _is_entered(Path(directory, name))]
        yield Path(directory)


def _is_entered(path: Path) -> bool:
    """watchfiles takes only names that are UTF-8."""
    is_named_well = to_text(path.name) == path.name and not is_passed_over(path.name, path.parent.name)
    return is_named_well and os.path.isdir(path)


def _watch(paths: Collection[Path], stop: threading.Event, *, recursive: bool) -> Iterator[set[Path]]:
    for changes in watchfiles.watch(
        *paths,
        watch_filter=None,
        debounce=LONGEST_MILLISECONDS,
        step=QUIET_MILLISECONDS,
        stop_event=stop,
        rust_timeout=1,
        yield_on_timeout=True,
        recursive=recursive,
        ignore_permission_denied=False,  # it would hide every other failure to begin, too
    ):
        yield {Path(path) for _, path in changes}
