"""Decode originals and uploads for requests, so that their memory, hangs and crashes are not the server's."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from pathlib import Path
from queue import LifoQueue
from typing import Any, TypeVar

import loky

from picsom.files.decoding import DecodedImage, check_upload, decode, decode_to_jpeg
from picsom.files.opening import ImageError
from picsom.processes import process_executor
from picsom.settings import Settings

Result = TypeVar("Result")

MOST_AT_ONCE = 4


class Decoders:
    """Each process starts when it is first needed. Further callers wait their turn."""

    def __init__(self, settings: Settings) -> None:
        self._seconds, self._separate = settings.decode_seconds, settings.workers != 0
        self._started: set[Any] = set()
        # An executor for each process, since a death fails all the work of its executor.
        self._idle: LifoQueue[Any] = LifoQueue()
        for _ in range(min(settings.workers or loky.cpu_count(), MOST_AT_ONCE)):
            self._idle.put(None)

    def decode(self, source: Path | bytes, longest: int) -> DecodedImage:
        """As `files.decoding.decode`."""
        return self._run(decode, source, longest)

    def jpeg(self, source: Path | bytes, longest: int, quality: int) -> bytes:
        """The pixels then never reach this process."""
        return self._run(decode_to_jpeg, source, longest, quality)

    def _run(self, work: Callable[..., Result], source: Path | bytes, *arguments: int) -> Result:
        if isinstance(source, bytes):
            check_upload(source)
        executor = self._idle.get()
        try:
            if not self._separate:
                return work(source, *arguments)
            if executor not in self._started:
                self._started.add(executor := process_executor(1))
            absolute = source.absolute() if isinstance(source, Path) else source
            return executor.submit(work, absolute, *arguments).result(self._seconds)
        except (BrokenExecutor, TimeoutError):
            self._end(executor)
            raise ImageError("The decoder crashed or hung on this file.") from None
        finally:
            self._idle.put(executor)

    def close(self) -> None:
        for executor in list(self._started):
            self._end(executor)

    def _end(self, executor: Any) -> None:
        self._started.discard(executor)
        executor.shutdown(kill_workers=True)
