"""Connect to a Dask cluster, and fit it for describing images."""

import ctypes
import platform
from typing import Any

from picsom.errors import PicsomError

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
"""From glibc's malloc.h."""


def connect(address: str) -> Any:
    """A ``distributed.Client``."""
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise PicsomError("Indexing on a cluster needs Dask: install the `cluster` extra.") from error
    try:
        client = Client(address, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise PicsomError(f"No Dask scheduler answers at {address}.") from error
    # A map's sample is bounded, and goes to one worker once.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
    client.register_worker_callbacks(_keep_freed_memory)
    return client


def _keep_freed_memory() -> None:
    """Dask has glibc return every freed array to the system, which makes an image cost 60% more.

    These are the most that glibc would choose by itself.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(M_TRIM_THRESHOLD, 2**26)
