"""Keep a library up to date in the background while it is served."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from picsom.errors import PicsomError
from picsom.files.notices import Notices
from picsom.files.scanning import from_text
from picsom.indexing.progress import Report
from picsom.indexing.worker_pool import SERVED_LOCK, StoppedError
from picsom.library.context import LibraryContext
from picsom.library.indexing.service import BusyError, IndexingService, IndexReport, Plan
from picsom.storage import folders

Finished = Callable[[IndexReport], None]

RESCAN = Plan(retry=False)
BUSY_SECONDS = 2
FOLDER_SECONDS = 2
"""How often to see whether a disk has come or gone, or another process has added a folder."""
MOST_CHANGES = 5_000
"""Past this, looking through everything is cheaper, and the system may have dropped notices."""
log = logging.getLogger("picsom")


class Watcher:
    """Runs plans one after another: those asked for, one for what has changed, and a regular rescan."""

    def __init__(self, context: LibraryContext, indexing: IndexingService) -> None:
        self._context, self._indexing = context, indexing
        self._plans: deque[Plan] = deque()
        """The first one is running, and may have passed a file that has changed since."""
        self._queueing = threading.Lock()
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._notices = Notices(context.settings.library, self._notice)
        self._report: Report | None = None
        self._finished: Finished | None = None
        self.error: str | None = None
        """Why the last run failed."""

    @property
    def is_busy(self) -> bool:
        return bool(self._plans)

    def request(self, plan: Plan, report: Report | None = None, finished: Finished | None = None) -> None:
        self._indexing.check(plan)
        self._report, self._finished = report or self._report, finished or self._finished
        self._queue(plan)
        with self._queueing:
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="picsom-indexing", daemon=True)
                self._thread.start()

    def close(self) -> None:
        self._indexing.stop.set()
        self._wake.set()
        if self._thread:
            self._thread.join()
        self._notices.follow([])

    def _queue(self, plan: Plan) -> None:
        with self._queueing:
            if plan.changed and len(self._plans) > 1 and (earlier := self._plans[-1].changed):
                self._plans.pop()
                plan = Plan(retry=False, changed=earlier | plan.changed)
            if plan.changed and len(plan.changed) > MOST_CHANGES:
                plan = RESCAN
            if plan not in list(self._plans)[1:]:
                self._plans.append(plan)
        self._wake.set()

    def _notice(self, paths: Iterable[Path] | None) -> None:
        # After a failure, earlier changes are still waiting to be found.
        self._queue(RESCAN if paths is None or self.error else Plan(retry=False, changed=frozenset(paths)))

    def _work(self) -> None:
        interval = self._context.settings.rescan_seconds
        due = time.monotonic() + interval
        served = FileLock(self._context.settings.library / SERVED_LOCK, timeout=0)
        while not self._indexing.stop.is_set():
            if not served.is_locked:
                with suppress(OSError):  # another server has it
                    served.acquire()
            if self._plans:
                plan = self._plans[0]
                self._run(plan)
                if plan.changed is None and plan.folder is None:
                    due = time.monotonic() + interval
            elif time.monotonic() >= due:
                self._queue(RESCAN)  # network mounts give no notice
            elif self._wake.wait(min(due - time.monotonic(), FOLDER_SECONDS)):
                self._wake.clear()
            else:
                with suppress(Exception):  # the next run says what is wrong with the catalogue
                    self._follow()
        served.release()

    def _run(self, plan: Plan) -> None:
        try:
            self._follow(plan.folder and plan.folder.resolve())
            report = self._indexing.run(plan, self._report, gives_way=lambda: len(self._plans) > 1)
            self.error = None
            if self._finished:
                self._finished(report)
        except BusyError:
            self._indexing.stop.wait(BUSY_SECONDS)
            return
        except StoppedError:
            return
        except Exception as error:  # the server goes on, and the page says what went wrong
            self.error = str(error)
            log.error("Indexing failed: %s", error, exc_info=not isinstance(error, PicsomError))
        with self._queueing:
            self._plans.popleft()

    def _follow(self, arriving: Path | None = None) -> None:
        """Listen to the folders as they now are, and look through those that have come or gone unheard."""
        with self._context.catalogue.reading() as db:
            roots = {Path(from_text(row.root)) for row in folders.every(db)}
        if arriving and not any(map(arriving.is_relative_to, roots)):
            roots.add(arriving)
        if unheard := [root for root in self._notices.follow(roots) if root != arriving]:
            self._notice(unheard)
