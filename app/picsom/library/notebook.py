"""In a notebook, images and lists of them show as their thumbnails."""

from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from typing import Any, Protocol
from weakref import WeakSet

from picsom.errors import PicsomError

MOST_SHOWN = 60


class ThumbnailSource(Protocol):
    def thumbnail(self, image: str) -> bytes: ...

    def get(self, image: str) -> Any: ...


SOURCES: WeakSet[ThumbnailSource] = WeakSet()
"""The open libraries. Results are plain data that know no library, but an id says which pixels are meant."""


class ShownAsImages:
    """For an image, for what names one as its ``image``, and for lists: ``results`` or ``items``."""

    def _repr_html_(self) -> str | None:
        listed: Sequence[Any] = getattr(self, "results", getattr(self, "items", [self]))
        figures = [figure for item in listed[:MOST_SHOWN] if (figure := _figure(item))]
        more = f"<p>and {len(listed) - MOST_SHOWN:,} more</p>" if len(listed) > MOST_SHOWN else ""
        return (
            f'<div style="display:flex;flex-wrap:wrap;gap:6px">{"".join(figures)}</div>{more}'
            if figures
            else None
        )


def _figure(item: Any) -> str | None:
    image = item.id if hasattr(item, "paths") else getattr(item, "image", None)
    if not isinstance(image, str):
        return None
    for source in list(SOURCES):
        with suppress(PicsomError):
            data, name = (
                b64encode(source.thumbnail(image)).decode(),
                escape(", ".join(source.get(image).paths)),
            )
            return f'<img src="data:image/jpeg;base64,{data}" alt="{name}" title="{name}" height="140">'
    return None
