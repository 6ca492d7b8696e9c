"""The folders that a library is made of, and the files in them that could not be read."""

from dataclasses import dataclass

from picsom.library.context import LibraryContext
from picsom.library.listing import Page
from picsom.storage import folders


@dataclass(frozen=True)
class FolderInfo:
    id: int
    root: str
    online: bool
    pictures: int
    skipped: dict[str, int]
    """How many files of each extension are passed over, the commonest first."""


@dataclass(frozen=True)
class Subfolder:
    path: str
    pictures: int


@dataclass(frozen=True)
class Problem:
    path: str
    reason: str
    folder: str


class Folders:
    def __init__(self, context: LibraryContext) -> None:
        self._context = context

    def listing(self) -> list[FolderInfo]:
        view = self._context.view()
        with self._context.catalogue.reading() as db:
            counts = view.cache.get("folders", lambda: folders.image_counts(db))
            return [
                FolderInfo(row.id, row.root, row.online, counts.get(row.id, 0), row.skipped or {})
                for row in folders.every(db)
            ]

    def subfolders(self, folder: int, under: str = "") -> list[Subfolder]:
        """Those directly below ``under``, a relative path."""
        view, under = self._context.view(), under.strip("/")
        with self._context.catalogue.reading() as db:
            counts = view.cache.get(
                ("subfolders", folder, under), lambda: folders.subfolders(db, folder, under)
            )
        return [Subfolder(f"{under}/{name}".lstrip("/"), count) for name, count in counts.items()]

    def problems(self, limit: int | None = None, offset: int = 0) -> Page[Problem]:
        with self._context.catalogue.reading() as db:
            total = folders.problem_count(db)
            rows = folders.problems(db, limit, offset) if offset < total else []
        return Page(total, [Problem(row.path, row.problem, row.root) for row in rows])
