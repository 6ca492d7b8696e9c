"""One process at a time writes a library's derived data. A server's later passes let others go first."""

import errno
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from picsom.errors import ConflictError, StorageError
from picsom.processes import is_locked

TURN_SECONDS = 120
"""A pass gives way within seconds, unless it is training a map."""


class BusyError(ConflictError):
    """Another process is indexing this library."""


class WriterLock:
    """The flags are file locks too, so that a process that dies leaves none set."""

    def __init__(self, library: Path) -> None:
        self._library = library
        self._writing, self._offered, self._wanted = (
            library / f"index{flag}.lock" for flag in ("", "-offered", "-wanted")
        )

    @contextmanager
    def held(self, *, asking: bool) -> Iterator[None]:
        """With ``asking``, wait for a holder that has offered to give way."""
        try:
            with ExitStack() as holding:
                if asking and is_locked(self._offered):
                    with FileLock(self._wanted, timeout=1):
                        holding.enter_context(FileLock(self._writing, timeout=TURN_SECONDS))
                else:
                    holding.enter_context(FileLock(self._writing, timeout=0))
                yield
        except Timeout:
            raise self.busy() from None
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            raise StorageError(
                f"{'The disk is full' if is_full else error.strerror or error}, so {self._library} "
                "cannot be written. Indexing will go on from here."
            ) from error

    @contextmanager
    def offered(self) -> Iterator[Callable[[], bool]]:
        """For the holder. Gives a test of whether another process is waiting."""
        with FileLock(self._offered):
            yield lambda: is_locked(self._wanted)

    def busy(self) -> BusyError:
        return BusyError(f"Another PicSOM is indexing {self._library} just now. Try again when it is done.")
