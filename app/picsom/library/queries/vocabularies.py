"""The words among which a query's marks can guess: common nouns, and the library's own keywords."""

import logging
from threading import Lock, Thread

from picsom.arrays import Floats
from picsom.errors import PicsomError
from picsom.indexing.describing import embed_texts
from picsom.indexing.profiles import TEXT
from picsom.library.context import LibraryContext
from picsom.relevance.vocabulary import Vocabulary, general_vocabulary
from picsom.storage import keyword_tree

MOST_KEYWORDS = 5000
PATIENCE = 0.1
"""Seconds that a round waits for new keywords' vectors. They serve later rounds if they take longer."""

log = logging.getLogger("picsom")


def text_centre() -> Floats | float:
    general = general_vocabulary(TEXT.described_with)
    return general.centre if general else 0.0


class Vocabularies:
    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self._lock = Lock()
        self._tree: object = None
        self._embedding: Thread | None = None
        self._keywords: Vocabulary | None = None

    def current(self) -> list[Vocabulary]:
        with self._context.catalogue.reading() as db:
            tree = keyword_tree.load(db)
        with self._lock:
            if tree is not self._tree and not (self._embedding and self._embedding.is_alive()):
                names = dict.fromkeys(one.leaf for one in tree if any(map(str.isalpha, one.leaf)))
                self._tree = tree
                self._embedding = Thread(target=self._embed, args=([*names][:MOST_KEYWORDS],), daemon=True)
                self._embedding.start()
                self._embedding.join(PATIENCE)
        return [one for one in (self._keywords, general_vocabulary(TEXT.described_with)) if one and one.words]

    def _embed(self, names: list[str]) -> None:
        try:
            self._keywords = Vocabulary.of(names, embed_texts(names, self._context.runtime), text_centre())
        except PicsomError as error:
            log.warning("Keywords will not be offered as guesses: %s", error)
