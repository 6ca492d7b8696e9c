"""What an edit of keywords answers."""

from dataclasses import dataclass
from typing import Self

from picsom.storage.history import Change, Recording


@dataclass(frozen=True)
class Edit:
    id: int
    """Undoes it. 0 if nothing was written."""
    changed: int
    """How many images, or for a vocabulary how many keywords."""
    change: Change | None
    keyword: str | None = None
    """What the keyword is called now."""

    @classmethod
    def of(cls, change: Recording, changed: int, keyword: str | None = None) -> Self:
        return cls(change.entry.id if change.entry else 0, changed, change.entry, keyword)
