"""Estimate keywords in a thread, so that the next questions are ready when the user is."""

import logging
from collections.abc import Callable
from threading import Event, Lock, Thread

from picsom.errors import PicsomError
from picsom.library.review.types import Scope

log = logging.getLogger("picsom")


class Preparer:
    def __init__(self, step: Callable[[Scope], bool]) -> None:
        """``step`` estimates one keyword, and returns whether there was one to estimate."""
        self._step = step
        self._scope = Scope()
        self._due, self._closed = Event(), Event()
        self._thread = Thread(target=self._work, name="picsom-review", daemon=True)
        self._starting = Lock()

    def follow(self, scope: Scope) -> None:
        self._scope = scope
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()
        self.wake()

    def wake(self) -> None:
        self._due.set()

    def close(self) -> None:
        self._closed.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        while self._due.wait() and not self._closed.is_set():
            self._due.clear()
            try:
                while not self._closed.is_set() and self._step(self._scope):
                    pass
            except Exception as error:  # whoever asks for questions meets the same error
                if not isinstance(error, PicsomError):
                    log.exception("Estimating a keyword failed")
            if self._closed.is_set():
                return
