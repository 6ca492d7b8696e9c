"""A library's pictures with a catalogue that is thrown away: a place for experiments."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from picsom.library.archive import Archive
from picsom.library.focus import Focus
from picsom.library.images import Images
from picsom.library.keywords import Keywords
from picsom.library.maps import Maps
from picsom.library.queries import Queries
from picsom.storage import backups


class Sandbox:
    """It starts with no keywords and no queries. It cannot index, since the derived data is the library's."""

    def __init__(self, archive: Archive) -> None:
        self.images = Images(archive)
        self.keywords = Keywords(archive)
        self.queries = Queries(archive)
        self.maps = Maps(archive, self.queries)
        self.focus = Focus(archive, self.queries)


@contextmanager
def sandbox_of(archive: Archive) -> Iterator[Sandbox]:
    with TemporaryDirectory(prefix="picsom-") as scratch:
        own = Archive(archive.settings.model_copy(update={"library": Path(scratch), "database_url": None}))
        with closing(own.catalogue):
            own.derived = archive.derived
            backups.copy_pictures(archive.catalogue, own.catalogue)
            yield Sandbox(own)
