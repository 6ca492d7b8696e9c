"""Say what a query's results are, and save what it has found as a keyword."""

from collections.abc import Sequence

from picsom.library.context import LibraryContext
from picsom.library.queries import marks as mark_log
from picsom.library.queries import records
from picsom.library.queries.types import Example, Mark
from picsom.storage import history, images, keyword_edits, keyword_tree, keywords, queries, taggings
from picsom.storage.history import Change, pictures
from picsom.storage.taggings import Decision


class Marking:
    _context: LibraryContext

    def mark(self, query: str, marks: Sequence[Mark]) -> Change | None:
        """Store marks without asking for the next round."""
        view = self._context.view()
        with history.recording(self._context.catalogue, query) as change:
            name = queries.find(change.db, query).name
            entries = mark_log.from_marks(change.db, view, marks, queries.round_count(change.db, query))
            mark_log.append(change, query, entries)
            change.summary = f"{mark_log.summary(entries)} in “{name}”"
        return change.entry

    def add_examples(self, query: str, examples: Sequence[Example]) -> Change | None:
        """They count from the next round on."""
        view = self._context.view()
        with history.recording(self._context.catalogue, query) as change:
            name = queries.find(change.db, query).name
            mark_log.append(change, query, mark_log.from_examples(change.db, view, examples))
            what = "an example" if len(examples) == 1 else f"{len(examples)} examples"
            change.summary = f"Added {what} to “{name}”"
        return change.entry

    def save(
        self, query: str, keyword: str, ids: Sequence[str] | None = None, take_off: Sequence[str] = ()
    ) -> Change | None:
        """Put a keyword on these images, by default on all that were found, and take it off others.

        Those that were accepted in bulk are tagged as a model's. A query that has no name of its own gets the
        keyword's.
        """
        with history.recording(self._context.catalogue, query) as change:
            db = change.db
            stored, log = queries.find(db, query), mark_log.read_log(db, query)
            found = {mark.image: mark for mark in mark_log.standing(log) if mark.relevant and mark.image}
            numbers = list(found) if ids is None else images.numbers_of(db, ids)
            target = keyword_edits.obtain(change, keyword)
            leaving = keywords.members_among(db, target, set(images.numbers_of(db, take_off)) - set(numbers))
            yeses = [
                Decision(target, each, True, found[each].probability if each in found else None)
                for each in numbers
            ]
            added = taggings.decide(change, (yes for yes in yeses if yes.probability is None))
            added += taggings.decide(change, (yes for yes in yeses if yes.probability is not None), "model")
            taggings.decide(change, (Decision(target, number, False) for number in leaving))

            examples = [mark for mark in log if mark.round == 0]
            is_unnamed = stored.name == records.default_name(db, examples, records.options_of(db, stored))
            saved = {*(stored.saved if stored.saved_as == target else ()), *numbers} - leaving
            named = keyword_tree.load(db)[target]
            name = named.leaf if is_unnamed else stored.name
            queries.amend(change, query, separable=True, saved_as=target, saved=sorted(saved), name=name)
            change.summary = f"Added “{named.name}” to {pictures(added)}"
            if leaving:
                change.summary += f", and took it off {len(leaving):,}"
        return change.entry
