"""A library's images with a catalogue that is thrown away: a place for experiments."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from picsom.library.browsing.images import Images
from picsom.library.browsing.maps import Maps
from picsom.library.context import LibraryContext
from picsom.library.focusing.focus import Focus
from picsom.library.keywords.keywords import Keywords
from picsom.library.queries.queries import Queries
from picsom.library.review.review import Review
from picsom.storage import backups


class Sandbox:
    """It starts with no keywords and no queries. It cannot index, since the derived data is the library's."""

    def __init__(self, context: LibraryContext) -> None:
        self.images = Images(context)
        self.keywords = Keywords(context)
        self.queries = Queries(context)
        self.maps = Maps(context, self.queries)
        self.review = Review(context)
        self.focus = Focus(context, self.review)


@contextmanager
def sandbox_of(context: LibraryContext) -> Iterator[Sandbox]:
    with TemporaryDirectory(prefix="picsom-") as scratch:
        own = LibraryContext(
            context.settings.model_copy(update={"library": Path(scratch), "database_url": None})
        )
        with closing(own.catalogue):
            own.derived = context.derived
            backups.copy_images(context.catalogue, own.catalogue)
            yield Sandbox(own)
