"""Give images keywords, and keep the keywords in order. No image's file is touched."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.files.keyword_files import KeywordRow, read_keyword_file
from picsom.files.keywords import LEVEL_SEPARATOR, clean_keyword
from picsom.library.history import History
from picsom.library.keywords.edit import Edit
from picsom.library.keywords.listing import KeywordListing
from picsom.library.keywords.path_matching import PathMatcher
from picsom.library.keywords.vocabulary import VocabularyExchange
from picsom.library.listing import Page, page_of
from picsom.library.outlines.importing import take_in_outlines
from picsom.storage import (
    folders,
    history,
    images,
    imported_keywords,
    keyword_counts,
    keyword_edits,
    keyword_tree,
    keywords,
    taggings,
)
from picsom.storage.history import Recording, pictures
from picsom.storage.keyword_tree import Keyword
from picsom.storage.taggings import Decision


@dataclass(frozen=True)
class Unmatched:
    line: int
    path: str
    reason: str


@dataclass(frozen=True)
class Loaded:
    matched: int
    unmatched: list[Unmatched]


class Keywords(KeywordListing, VocabularyExchange):
    """A keyword is named by its path, with ``|`` between levels, or by a unique ending or synonym."""

    def add(self, keyword: str, ids: Sequence[str]) -> Edit:
        with history.recording(self._catalogue) as change:
            target = _obtained(change, keyword)
            numbers = images.numbers_of(change.db, ids)
            absent = [image.first_path is None for image in images.records(change.db, numbers).values()]
            if absent and all(absent):
                raise ConflictError("Nothing was tagged: their files are gone, or hold other pictures now.")
            changed = taggings.decide(change, (Decision(target.id, number, True) for number in numbers))
            change.summary = f"Added “{target.name}” to {pictures(changed)}"
            if not changed:
                change.summary = f"Confirmed “{target.name}” on {pictures(len(absent))}"
            if any(absent):
                change.summary += f" ({sum(absent):,} with no file now)"
        return Edit.of(change, changed, target.name)

    def remove(self, keyword: str, ids: Sequence[str] | None = None, *, reject: bool = True) -> Edit:
        """Take it off these images, with its descendants. Neither a rescan nor a suggestion brings it back.

        With ``reject``, it is refused for those that lack it too. With no ``ids`` the keyword is deleted,
        which is no judgement on its images, and its children take its place.
        """
        with history.recording(self._catalogue) as change:
            target = _edited(change, keyword)
            if ids is None:
                changed = keyword_counts.of(change.db, target.id)
                keyword_edits.dissolve(change, target)
                change.summary = f"Deleted “{target.name}”"
            else:
                numbers = set(images.numbers_of(change.db, ids))
                members = keywords.members_among(change.db, target.id, numbers)
                refused = numbers if reject else members
                changed = taggings.decide(change, (Decision(target.id, number, False) for number in refused))
                change.summary = (
                    f"Took “{target.name}” off {pictures(len(members))}"
                    if refused == members
                    else f"Rejected “{target.name}” for {pictures(len(refused))}"
                )
        return Edit.of(change, changed, target.name)

    def decide(self, answers: Iterable[tuple[str, str, bool]]) -> Edit:
        """Many of an image's id, a keyword and whether it has it, as one change."""
        answers = list(answers)
        with history.recording(self._catalogue) as change:
            named = {text: _edited(change, text).id for text in {text for _, text, _ in answers}}
            numbers = images.numbers_of(change.db, [image for image, _, _ in answers])
            pairs = zip(answers, numbers, strict=True)
            changed = taggings.decide(
                change, (Decision(named[text], number, yes) for (_, text, yes), number in pairs)
            )
            change.summary = f"Decided on the keywords of {pictures(len(set(numbers)))}"
        return Edit.of(change, changed)

    def rejected(self, keyword: str, limit: int | None = None, offset: int = 0) -> Page[str]:
        """The ids of the images for which the keyword, or an ancestor of it, was rejected or taken off."""
        with self._catalogue.reading() as db:
            every = keywords.rejections(db, keywords.find(db, keyword).id, present=True)
            page = page_of(every, limit, offset)
            records = images.records(db, page.items)
        return Page(page.total, [records[number].id for number in page.items])

    def clear_rejections(self, keyword: str, ids: Sequence[str] | None = None) -> Edit:
        """It may be suggested again for these images, or for all."""
        with history.recording(self._catalogue) as change:
            target, db = _edited(change, keyword), change.db
            numbers = set(keywords.rejections(db, target.id))
            numbers &= numbers if ids is None else set(images.numbers_of(db, ids))
            lineage = keyword_tree.load(db).lineage(target.id)
            taggings.decide(change, (Decision(each, number, None) for number in numbers for each in lineage))
            change.summary = f"Cleared the rejection of “{target.name}” for {pictures(len(numbers))}"
        return Edit.of(change, len(numbers), target.name)

    def undo(self, edit: int) -> None:
        with self._catalogue.reading() as db:
            entry = history.entry(db, edit)
        if entry is None or entry.undone:
            raise NotFoundError(f"There is no keyword edit {edit} to undo.")
        History(self._context).undo(edit)

    def create(self, keyword: str) -> Edit:
        """Add it to the vocabulary, before any image has it."""
        with history.recording(self._catalogue) as change:
            target = _obtained(change, keyword)
            keyword_edits.declare(change, {target.id: target.synonyms})
            change.summary = f"Made the keyword “{target.full_name}”"
        return Edit.of(change, 0, target.name)

    def rename(self, keyword: str, name: str, *, merge: bool = True) -> Edit:
        """If ``name`` is taken, the two are merged, or without ``merge`` that is refused.

        A name with levels moves the keyword there, with its descendants. ``|name`` moves it to the top.
        """
        with history.recording(self._catalogue) as change:
            old, tree = _edited(change, keyword), keyword_tree.load(change.db)
            path = keyword_edits.destination(tree, old, name)
            other = tree.at(path)
            if other and other != old.id and not merge:
                raise ConflictError(f"There is a keyword “{tree[other].full_name}” already.")
            changed, survivor = keyword_counts.of(change.db, old.id), keyword_edits.move(change, old, path)
            new = keyword_tree.load(change.db)[survivor]
            if new.id != old.id:
                change.summary = f"Merged “{old.name}” into “{new.name}”"
            elif new.parent != old.parent:
                change.summary = f"Moved “{old.full_name}” to “{new.full_name}”"
            else:
                change.summary = f"Renamed “{old.name}” to “{new.leaf}”"
        return Edit.of(change, changed, new.name)

    def delete(self, keyword: str) -> Edit:
        """With its descendants. This is no judgement on its images."""
        with history.recording(self._catalogue) as change:
            target = _edited(change, keyword)
            changed, subtree = (
                keyword_counts.of(change.db, target.id),
                keyword_tree.load(change.db).subtree(target.id),
            )
            keyword_edits.retire(change, subtree)
            change.summary = f"Deleted “{target.name}”{' and the keywords under it' * (len(subtree) > 1)}"
        return Edit.of(change, changed)

    def set_synonyms(self, keyword: str, synonyms: Sequence[str]) -> Edit:
        """Each then names the keyword, unless another keyword is called so."""
        if any(sign in synonym for synonym in synonyms for sign in f"{LEVEL_SEPARATOR}{{}}"):
            raise InputError(f"A synonym cannot have braces or “{LEVEL_SEPARATOR}” in it.")
        with history.recording(self._catalogue) as change:
            target = _edited(change, keyword)
            keyword_edits.declare(change, {target.id: [clean_keyword(synonym) for synonym in synonyms]})
            change.summary = f"Changed the synonyms of “{target.name}”"
        return Edit.of(change, 0, target.name)

    def load(self, file: Path | str) -> Loaded:
        """Add the keywords of a CSV or COCO JSON file."""
        return self.load_rows(read_keyword_file(Path(file)))

    def load_rows(self, rows: Sequence[KeywordRow], folder: int | None = None) -> Loaded:
        """A relative path is looked for in ``folder`` first."""
        with self._catalogue.reading() as db:
            matcher = PathMatcher(
                {root.id: root.root for root in folders.every(db)}, folders.paths(db), folder
            )
        matches = matcher.match({row.path for row in rows})
        found = [(next(iter(matches[row.path])), row) for row in rows if len(matches[row.path]) == 1]
        with history.recording(self._catalogue) as change:
            imported_keywords.take_in(change, [(image, row.keyword) for image, row in found], "sheet")
            refused = take_in_outlines(change, found)
            change.summary = f"Loaded a keyword file for {pictures(len({image for image, _ in found}))}"
        unmatched = {
            (row.line, row.path): f"fits {fits} different pictures" if fits else "matches no picture"
            for row in rows
            if (fits := len(matches[row.path])) != 1
        } | {(row.line, row.path): reason for row, reason in refused}
        return Loaded(len(found), [Unmatched(*place, reason) for place, reason in unmatched.items()])


def _obtained(change: Recording, text: str) -> Keyword:
    keyword = keyword_edits.obtain(change, text)
    return keyword_tree.load(change.db)[keyword]


def _edited(change: Recording, text: str) -> Keyword:
    return keyword_tree.load(change.db).find(text, follow=False)
