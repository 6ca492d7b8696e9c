"""Keep a library up to date in the background while it is served."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import watchfiles

from picsom.errors import PicsomError
from picsom.files.scanning import from_text
from picsom.indexing.crew import StoppedError
from picsom.indexing.progress import Report
from picsom.library.archive import Archive
from picsom.library.upkeep import BusyError, IndexReport, Plan, Upkeep
from picsom.storage import folders

Finished = Callable[[IndexReport], None]

RESCAN = Plan(retry=False)
BUSY_SECONDS = 2
log = logging.getLogger("picsom")


class Watcher:
    """Runs plans one after another, and a rescan when a folder changes or enough time has passed."""

    def __init__(self, archive: Archive, upkeep: Upkeep) -> None:
        self._archive, self._upkeep = archive, upkeep
        self._plans: deque[Plan] = deque()
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._watched: tuple[list[Path], threading.Event, threading.Thread] | None = None
        self._report: Report | None = None
        self._finished: Finished | None = None
        self.error: str | None = None
        """Why the last run failed."""

    @property
    def is_busy(self) -> bool:
        return bool(self._plans)

    def request(self, plan: Plan, report: Report | None = None, finished: Finished | None = None) -> None:
        self._upkeep.check(plan)
        self._report, self._finished = report or self._report, finished or self._finished
        self._queue(plan)
        if self._thread is None:
            self._thread = threading.Thread(target=self._work, name="picsom-indexing", daemon=True)
            self._thread.start()

    def close(self) -> None:
        self._upkeep.stop.set()
        self._wake.set()
        if self._thread:
            self._thread.join()
        self._watch([])

    def _queue(self, plan: Plan) -> None:
        # The first plan is running, and may have passed the file that changed.
        if plan not in list(self._plans)[1:]:
            self._plans.append(plan)
        self._wake.set()

    def _work(self) -> None:
        while not self._upkeep.stop.is_set():
            if self._plans:
                self._run(self._plans[0])
            elif self._wake.wait(self._archive.settings.rescan_seconds):
                self._wake.clear()
            else:
                self._queue(RESCAN)  # network mounts and returning disks give no notice

    def _run(self, plan: Plan) -> None:
        try:
            self._watch(self._roots(plan))
            report = self._upkeep.run(plan, self._report)
            self.error = None
            if self._finished:
                self._finished(report)
        except BusyError:
            self._upkeep.stop.wait(BUSY_SECONDS)
            return
        except StoppedError:
            return
        except Exception as error:  # the server goes on, and the page says what went wrong
            self.error = str(error)
            log.error("Indexing failed: %s", error, exc_info=not isinstance(error, PicsomError))
        self._plans.popleft()

    def _roots(self, plan: Plan) -> list[Path]:
        with self._archive.catalogue.reading() as db:
            roots = {Path(from_text(row.root)) for row in folders.every(db)}
        return sorted(
            root for root in roots | ({plan.folder.resolve()} if plan.folder else set()) if root.is_dir()
        )

    def _watch(self, roots: list[Path]) -> None:
        if self._watched and self._watched[0] != roots:
            self._watched[1].set()
            self._watched[2].join()
            self._watched = None
        if roots and not self._watched:
            stop = threading.Event()
            thread = threading.Thread(target=self._notice_changes, args=(roots, stop), daemon=True)
            self._watched = roots, stop, thread
            thread.start()

    def _notice_changes(self, roots: Sequence[Path], stop: threading.Event) -> None:
        own = self._archive.settings.library.resolve()
        changes: Iterator[object] = watchfiles.watch(
            *roots,
            watch_filter=lambda _, path: (
                not Path(path).is_relative_to(own) or _is_photo_folder(Path(path), own, roots)
            ),
            debounce=10_000,
            step=300,
            stop_event=stop,
            ignore_permission_denied=True,
        )
        try:
            for _ in changes:
                self._queue(RESCAN)
        except (OSError, RuntimeError, UnicodeError) as error:
            log.warning("Changes are noticed only by the regular rescan: %s", error)


def _is_photo_folder(path: Path, library: Path, roots: Sequence[Path]) -> bool:
    """Pictures may be kept inside the library's own folder, as the demo's are."""
    return any(library in root.parents and path.is_relative_to(root) for root in roots)
