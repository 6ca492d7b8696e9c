"""List the changes that people have made, and undo any of them."""

from dataclasses import dataclass, replace

from picsom.errors import ConflictError, NotFoundError
from picsom.library.context import LibraryContext
from picsom.library.listing import Page
from picsom.storage import history, undoing
from picsom.storage.array_store import MANIFEST
from picsom.storage.catalogue import TRANSACTIONS, fact
from picsom.storage.history import Change


@dataclass(frozen=True)
class Changed:
    change: Change | None
    """None if there was nothing to change."""


@dataclass(frozen=True)
class Reversal:
    change: Change
    kept: int
    """How many of its parts were left as they are, because they have been changed since."""


class History:
    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self._catalogue = context.catalogue

    def revision(self) -> str:
        """Another one after each write to the catalogue and each step of an indexer, in any process."""
        manifest = self._context.derived / MANIFEST
        with self._catalogue.reading() as db:
            transactions = fact(db, TRANSACTIONS)
        try:
            return f"{transactions}-{manifest.stat().st_mtime_ns:x}"
        except FileNotFoundError:
            return f"{transactions}"

    @staticmethod
    def sign(author: str | None) -> None:
        """Changes made in this context from now on are this author's."""
        history.AUTHOR.set(author)

    def listing(self, limit: int = 100, offset: int = 0, *, in_queries: bool = True) -> Page[Change]:
        """The newest first. Without ``in_queries``, marks and rounds are left out."""
        with self._catalogue.reading() as db:
            return Page(*history.latest(db, limit, offset, in_queries=in_queries))

    def undo(self, change: int | None = None, query: str | None = None) -> Reversal:
        """By default the author's latest change that stands, in ``query`` or outside all queries."""
        return self._reverse(change, query, undone=False)

    def redo(self, change: int, query: str | None = None) -> Reversal:
        return self._reverse(change, query, undone=True)

    def _reverse(self, change: int | None, query: str | None, *, undone: bool) -> Reversal:
        with self._catalogue.writing() as db:
            entry = history.own_latest(db, query) if change is None else history.entry(db, change)
            if entry is None and change is None:
                raise ConflictError("There is nothing to undo here. History lists all the changes.")
            if entry is None or query not in (None, entry.query):
                raise NotFoundError(
                    f"There is no change {change} in the history{' of this query' * bool(query)}."
                )
            if entry.undone != undone:
                state = "is undone already" if entry.undone else "has not been undone"
                raise ConflictError(f"This {state}: {entry.summary}.")
            return Reversal(replace(entry, undone=not undone), undoing.reverse(db, entry))
