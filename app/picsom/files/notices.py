"""Hear from the operating system which paths under some folders have changed."""

import logging
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

QUIET_MILLISECONDS = 300
LONGEST_MILLISECONDS = 10_000
"""Changes are gathered until they pause, or for this long."""
log = logging.getLogger("picsom")


class Notices:
    def __init__(self, own: Path, tell: Callable[[set[Path] | None], None]) -> None:
        """`tell` gets None when anything may have changed. What is written under `own` is no news."""
        self._own, self._tell = own.resolve(), tell
        self._roots: dict[Path, tuple[int, int]] = {}
        self._listening: tuple[threading.Event, threading.Thread] | None = None

    def follow(self, folders: Iterable[Path]) -> None:
        """From now on, these and no others. A disk that has come back is listened to afresh."""
        roots = {}
        for folder in folders:
            with suppress(OSError):
                status = folder.stat()
                roots[folder] = status.st_dev, status.st_ino
        if roots == self._roots:
            return
        if self._listening:
            self._listening[0].set()
            self._listening[1].join()
        self._roots, self._listening = roots, None
        if roots:
            stop, ready = threading.Event(), threading.Event()
            thread = threading.Thread(target=self._listen, args=(list(roots), stop, ready), daemon=True)
            self._listening = stop, thread
            thread.start()
            # A change between a scan and the start of listening would be missed by both.
            ready.wait(LONGEST_MILLISECONDS / 1000)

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


def _changes(roots: Collection[Path], stop: threading.Event) -> Iterator[set[Path]]:
    """Empty sets tell that it is listening."""
    for changes in watchfiles.watch(
        *roots,
        watch_filter=None,
        debounce=LONGEST_MILLISECONDS,
        step=QUIET_MILLISECONDS,
        stop_event=stop,
        rust_timeout=1,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        yield {Path(path) for _, path in changes}
