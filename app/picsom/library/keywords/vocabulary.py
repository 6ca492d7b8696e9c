"""Exchange the keyword tree with other programs, and fit flat keywords into it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from picsom.errors import ConflictError, InputError
from picsom.files.vocabulary import MAX_VOCABULARY_BYTES, Term, read_vocabulary, write_vocabulary
from picsom.library.context import LibraryContext
from picsom.library.keywords.edit import Edit
from picsom.storage import history, keyword_edits, keyword_tree


@dataclass(frozen=True)
class Namesake:
    keyword: str
    into: str
    """The whole path of the one keyword in the tree that has the flat one's name, or has it as a synonym."""


class VocabularyExchange:
    _context: LibraryContext

    def import_vocabulary(self, file: Path | str | bytes) -> Edit:
        """Add the terms and synonyms of a Lightroom keyword list, given as a path or its content."""
        terms = read_vocabulary(file if isinstance(file, bytes) else _content(Path(file)))
        with history.recording(self._context.catalogue) as change:
            before = keyword_tree.load(change.db)
            ids = keyword_edits.at_paths(change, (term.path for term in terms), declared=True)
            tree = keyword_tree.load(change.db)
            synonyms = {ids[term.path]: (*tree[ids[term.path]].synonyms, *term.synonyms) for term in terms}
            keyword_edits.declare(change, synonyms)
            added = len(tree) - len(before)
            change.summary = f"Imported a vocabulary, with {added:,} of its {len(terms):,} terms new"
        return Edit.of(change, added)

    def vocabulary(self) -> str:
        """All keywords, as a Lightroom keyword list."""
        with self._context.catalogue.reading() as db:
            return write_vocabulary(Term(each.path, list(each.synonyms)) for each in keyword_tree.load(db))

    def namesakes(self) -> list[Namesake]:
        """Flat keywords that may be those of the tree. Only a person can tell turkey from Turkey."""
        with self._context.catalogue.reading() as db:
            tree = keyword_tree.load(db)
        return [Namesake(tree[flat].name, tree[other].full_name) for flat, other in tree.namesakes().items()]

    def merge_namesakes(self, keywords: Sequence[str]) -> Edit:
        """Merge each of these flat keywords into its namesake, as one change."""
        with history.recording(self._context.catalogue) as change:
            tree = keyword_tree.load(change.db)
            chosen, namesakes = {tree.find(name, follow=False) for name in keywords}, tree.namesakes()
            if stray := next((flat for flat in chosen if flat.id not in namesakes), None):
                raise ConflictError(f"{stray.name!r} has no single namesake in the tree. Nothing was merged.")
            keyword_edits.merge(change, {flat.id: namesakes[flat.id] for flat in chosen})
            change.summary = f"Merged {len(chosen):,} flat keyword{'s' * (len(chosen) != 1)} into the tree"
        return Edit.of(change, len(chosen))


def _content(file: Path) -> bytes:
    try:
        with file.expanduser().open("rb") as opened:
            return opened.read(MAX_VOCABULARY_BYTES + 1)
    except OSError as error:
        raise InputError(f"The vocabulary {file} cannot be read: {error.strerror}.") from None
