"""Results that are costly to compute, kept within a budget of memory."""

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import is_dataclass
from threading import Condition
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache, cached

T = TypeVar("T")

ENTRY_BYTES = 1024
"""Charged for each key, so that small results cannot pile up without end."""
MEASURED_ITEMS = 64


class ResultCache:
    """Drops the least recently used. Threads that want one result wait for the first to compute it."""

    def __init__(self, max_bytes: int) -> None:
        results: LRUCache[Hashable, Any] = LRUCache(max_bytes, lambda result: ENTRY_BYTES + bytes_of(result))

        @cached(results, key=lambda key, _: key, condition=Condition())
        def get(_: Hashable, compute: Callable[[], Any]) -> Any:
            return compute()

        self._get = get

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._get(key, compute)


def bytes_of(value: object) -> int:
    """Counts arrays, containers and dataclasses. A long container is estimated from its first items."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if is_dataclass(value) and hasattr(value, "__dict__"):
        value = vars(value)
    if not isinstance(value, Mapping | list | tuple | set | frozenset):
        return sys.getsizeof(value)
    items: Iterable[object] = value.values() if isinstance(value, Mapping) else value
    sizes = [bytes_of(item) for item, _ in zip(items, range(MEASURED_ITEMS), strict=False)]
    return sys.getsizeof(value) + sum(sizes) * len(value) // max(len(sizes), 1)
