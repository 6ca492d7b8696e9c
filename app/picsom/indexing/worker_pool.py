"""Run work on an ``Executor``, with a bounded queue, and outlive workers that die."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import loky

from picsom.errors import PicsomError
from picsom.indexing import cluster
from picsom.processes import is_locked, process_executor
from picsom.settings import Settings

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

SERVED_LOCK = "served.lock"
"""In the library's folder. A server holds it, and the workers of any process then yield the cores to it."""
BATCHES_FOR_EACH_WORKER = 4
DEATHS_IN_A_ROW = 10


class StoppedError(PicsomError):
    """Indexing was asked to stop. What it had published stays."""


class WorkerPool:
    """Local processes, a Dask cluster or, with no workers, a thread of this process."""

    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        self._scheduler = settings.scheduler
        self._served_lock = settings.library / SERVED_LOCK
        self._stop = stop
        self._executor: Executor | None = None
        self._client: Any = None
        self._deaths: tuple[type[Exception], ...] = (BrokenExecutor,)
        self.workers: int = loky.cpu_count() if settings.workers is None else settings.workers
        self.threads = max(1, self.workers)
        """For the work that stays in this process."""

    @property
    def is_separate(self) -> bool:
        return bool(self._scheduler or self.workers)

    def _start(self) -> Executor:
        if self._scheduler:
            return self._connect(self._scheduler)
        if not self.workers:
            return ThreadPoolExecutor(1)
        return process_executor(self.workers, yielding=is_locked(self._served_lock))

    def _connect(self, address: str) -> Executor:
        self._client = cluster.connect(address)
        from distributed import KilledWorker

        self._deaths = (KilledWorker,)
        self.workers = sum(self._client.nthreads().values())
        return self._client.get_executor(pure=False)

    def close(self) -> None:
        if isinstance(self._executor, loky.ProcessPoolExecutor):
            self._executor.shutdown(kill_workers=True)
        elif self._client:
            self._client.close()
        elif self._executor:
            self._executor.shutdown(cancel_futures=True)
        self._executor = self._client = None

    def check_stop(self) -> None:
        if self._stop.is_set():
            raise StoppedError("Indexing was stopped. It will go on from here the next time.")

    def _submit(self, work: Callable[[Item], Outcome], item: Item) -> Future[Outcome]:
        self._executor = self._executor or self._start()
        try:
            return self._executor.submit(work, item)
        except BrokenExecutor as error:
            failed: Future[Outcome] = Future()
            failed.set_exception(error)
            return failed

    def _result(self, future: Future[Outcome]) -> Outcome:
        self.check_stop()
        while not wait([future], timeout=0.2).done:
            self.check_stop()
        return future.result()

    def _in_order(
        self, work: Callable[[Item], Outcome], items: Iterator[Item], flying: deque[Item]
    ) -> Iterator[Outcome]:
        """``flying`` holds the items that were started and have not been answered, the current one first."""
        futures: deque[Future[Outcome]] = deque()
        while True:
            for item in items:
                flying.append(item)
                futures.append(self._submit(work, item))
                if len(futures) >= BATCHES_FOR_EACH_WORKER * max(1, self.workers):
                    break
            if not futures:
                return
            yield self._result(futures.popleft())
            flying.popleft()

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """In order. For work on data of our own, where a dead worker is nobody's fault but the machine's."""
        try:
            yield from self._in_order(work, iter(items), deque())
        except self._deaths as error:
            raise PicsomError(
                "A worker died, perhaps out of memory. Index again to go on from here."
            ) from error

    def map_batches(
        self, work: Callable[[Sequence[Item]], Sequence[Outcome]], batches: Iterable[Sequence[Item]]
    ) -> Iterator[tuple[Item, Outcome | None]]:
        """Each item with its outcome, or with None if it kills a worker even when it is alone on one."""
        rest = iter(batches)
        deaths = 0
        while True:
            flying: deque[Sequence[Item]] = deque()
            try:
                for outcomes in self._in_order(work, rest, flying):
                    deaths = 0
                    yield from zip(flying[0], outcomes, strict=True)
                return
            except self._deaths:
                self.close()
            for item in (item for batch in flying for item in batch):
                outcome = self._alone(work, item)
                deaths = deaths + 1 if outcome is None else 0
                if deaths == DEATHS_IN_A_ROW:
                    raise PicsomError("Workers die on every file. See their output above for the cause.")
                yield item, outcome

    def _alone(self, work: Callable[[Sequence[Item]], Sequence[Outcome]], item: Item) -> Outcome | None:
        try:
            return self._result(self._submit(work, [item]))[0]
        except self._deaths:
            self.close()
            return None
