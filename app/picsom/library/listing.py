"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from picsom.library.notebook import ShownAsImages

T = TypeVar("T")


@dataclass(frozen=True)
class Page(ShownAsImages, Generic[T]):
    total: int
    items: list[T]


def page_of(items: Sequence[T], limit: int | None, offset: int) -> Page[T]:
    return Page(len(items), list(items[offset:][:limit]))
