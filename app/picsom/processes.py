"""Worker processes that end with their parent, and a deadline for work that may hang in native code."""

import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import loky
from filelock import FileLock, Timeout

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_LOWEST_PRIORITY = 19
_IDLE_PRIORITY_CLASS = 0x40
_deadlines: list[float] = []
_arming = threading.Lock()


def process_executor(workers: int, *, yielding: bool = False) -> Any:
    """A `loky.ProcessPoolExecutor`. Yielding workers get only the time that other processes leave."""
    arguments = _lifeline()[0], yielding
    return loky.ProcessPoolExecutor(workers, initializer=_begin, initargs=arguments, env=_ONE_THREAD)


def is_locked(path: Path) -> bool:
    """Whether any process holds this lock file."""
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


@cache
def _lifeline() -> tuple[Any, Any]:
    """Nothing is sent. The system closes the writing end when this process ends, however it ends."""
    return Pipe(duplex=False)


def _begin(lifeline: Any, yielding: bool) -> None:
    def follow() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=follow, daemon=True).start()
    if yielding:
        _lower_priority()


def _lower_priority() -> None:
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(-1), _IDLE_PRIORITY_CLASS)  # -1 is this process
        return
    os.nice(_LOWEST_PRIORITY)
    if sys.platform == "linux":
        with suppress(OSError):  # a thread that wakes then takes the core at once, not after a time slice
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


@contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """End the process if the block takes longer: nothing else stops a decoder that hangs."""
    if not seconds:
        yield
        return
    due = time.monotonic() + seconds
    with _rearming():
        _deadlines.append(due)
    try:
        yield
    finally:
        with _rearming():
            _deadlines.remove(due)


@contextmanager
def _rearming() -> Iterator[None]:
    """A process has one such timer, and a Dask worker may have several threads."""
    with _arming:
        yield
        faulthandler.cancel_dump_traceback_later()
        if _deadlines and sys.__stderr__:
            left = max(min(_deadlines) - time.monotonic(), 0.001)
            faulthandler.dump_traceback_later(left, exit=True, file=sys.__stderr__)
