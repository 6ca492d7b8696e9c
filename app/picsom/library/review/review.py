"""One queue of questions over all keywords, and the likely rest."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

from cachetools import LRUCache
from sqlalchemy import Connection

from picsom.errors import ConflictError, InputError, LimitError
from picsom.library.context import LibraryContext
from picsom.library.history import Changed
from picsom.library.keywords.edit import Edit
from picsom.library.review.estimates import Estimate, Estimator
from picsom.library.review.preparing import Preparer
from picsom.library.review.queue import Queue
from picsom.library.review.types import Answered, Likely, Outlook, Outlooks, Scope, Suggestion
from picsom.limits import MAX_LIST_ITEMS
from picsom.relevance.review.acquisition import LIKELY
from picsom.storage import history, images, keyword_tree, keywords, reviews, taggings
from picsom.storage.history import pictures
from picsom.storage.keyword_tree import Keyword
from picsom.storage.taggings import Decision

EVERYTHING = Scope()
REMEMBERED_QUESTIONS = 10_000


class Review:
    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self._catalogue = context.catalogue
        self._queues = {new: Queue() for new in (False, True)}
        self._asked: LRUCache[tuple[int, int], float] = LRUCache(REMEMBERED_QUESTIONS)
        """The prediction for each keyword and image that was asked about, to be stored with its answer."""
        self._asking = Lock()
        self._preparer = Preparer(self._estimate_one)

    def questions(self, limit: int = 20, scope: Scope = EVERYTHING) -> list[Suggestion]:
        """The undecided pairs that are most worth asking about, those of one keyword together."""
        if not 0 <= limit <= MAX_LIST_ITEMS:
            raise LimitError(f"A screen has at most {MAX_LIST_ITEMS:,} questions, not {limit:,}.")
        with self.estimator(scope) as estimator:
            chosen = self._queue(scope).questions(estimator, limit) if limit else {}
            with self._asking:
                for keyword, estimate in chosen.items():
                    pairs = ((keyword.id, number) for number in estimator.numbers(estimate.rows))
                    self._asked.update(zip(pairs, estimate.predictions.tolist(), strict=True))
            return estimator.suggestions(chosen)

    def answer(self, answers: Sequence[tuple[str, str, bool | None]]) -> Answered:
        """Many of an image's id, a keyword and whether it has it, as one change. None takes one back."""
        with history.recording(self._catalogue) as change:
            tree = keyword_tree.load(change.db)
            named = {name: tree.find(name) for name in {name for _, name, _ in answers}}
            numbers = images.numbers_of(change.db, [image for image, _, _ in answers])
            with self._asking:
                decisions = [
                    Decision(named[name].id, number, yes, self._asked.get((named[name].id, number)))
                    for (_, name, yes), number in zip(answers, numbers, strict=True)
                ]
            taggings.decide(change, decisions)
            if change.steps and reviews.reviewed_up_to(change.db) is None:
                reviews.set_reviewed(change)
            change.summary = _summary([yes for *_, yes in answers], set(named.values()))
            now_held = _decisions(change.db, [(image, name) for image, name, _ in answers])
        self._preparer.wake()
        return Answered(change.entry, now_held)

    def answers(self, pairs: Sequence[tuple[str, str]]) -> list[bool | None]:
        """What holds for each of an image's id and a keyword: yes, no, or None while it is undecided."""
        with self._catalogue.reading() as db:
            return _decisions(db, pairs)

    def likely(
        self, scope: Scope = EVERYTHING, at_least: float = LIKELY, limit: int | None = None, offset: int = 0
    ) -> Likely:
        """The undecided pairs with at least this probability, by keyword, and the likeliest first."""
        with self.estimator(scope) as estimator:
            found = _likely(estimator, at_least)
            total = sum(len(estimate.rows) for estimate in found.values())
            start, stop, page = offset, total if limit is None else offset + limit, {}
            for keyword, estimate in found.items():
                page[keyword] = estimate[max(start, 0) : max(stop, 0)]
                start, stop = start - len(estimate.rows), stop - len(estimate.rows)
            return Likely(total, estimator.suggestions(page), _digest(_tags(estimator, found)))

    def accept(self, scope: Scope = EVERYTHING, at_least: float = LIKELY, digest: str | None = None) -> Edit:
        """Tag what ``likely`` lists, as one change whose tags stay marked as a model's.

        Given that list's ``digest``, nothing is tagged unless the list is still the same.
        """
        with self.estimator(scope) as estimator:
            tags = _tags(estimator, _likely(estimator, at_least))
        if digest not in (None, _digest(tags)):
            raise ConflictError("The likely pictures have changed meanwhile. Look at them again first.")
        with history.recording(self._catalogue) as change:
            changed = taggings.decide(change, tags, source="model")
            tree, tagged = keyword_tree.load(change.db), {tag.keyword for tag in tags}
            what = _named({tree[keyword] for keyword in tagged})
            change.summary = f"Accepted {changed:,} of the model’s suggestions for {what}"
        return Edit.of(change, changed)

    def outlooks(self) -> Outlooks:
        """For the keywords that have been estimated so far. ``prepare`` does the rest."""
        queue = self._queue(EVERYTHING)
        with self.estimator(EVERYTHING) as estimator:
            outdated = set(queue.outdated(estimator))
            known = [(term, queue.summaries[term.id]) for term in estimator.terms if term not in outdated]
        return Outlooks([Outlook(term.name, one.likely, one.precision) for term, one in known], len(outdated))

    def prepare(self, scope: Scope = EVERYTHING) -> None:
        """Estimate all the keywords that have changed."""
        while self._estimate_one(scope):
            pass

    def keep_prepared(self, scope: Scope = EVERYTHING) -> None:
        """Do that in a thread, now and after each answer, so that no screen waits for it."""
        self._preparer.follow(scope)

    def close(self) -> None:
        self._preparer.close()

    def arrivals(self) -> int:
        """How many images have arrived since the last review. None have before the first answer."""
        with self._catalogue.reading() as db:
            return reviews.arrivals(db)

    def finish_arrivals(self) -> Changed:
        """No image is new any more. Those that are undecided stay in the queue."""
        with history.recording(self._catalogue) as change:
            change.summary = f"Finished reviewing {pictures(reviews.arrivals(change.db))}"
            reviews.set_reviewed(change)
        return Changed(change.entry)

    def _estimate_one(self, scope: Scope) -> bool:
        queue = self._queue(scope)
        with self.estimator(scope) as estimator:
            if outdated := queue.outdated(estimator):
                queue.update(estimator, outdated[0])
        return bool(outdated)

    def _queue(self, scope: Scope) -> Queue:
        return self._queues[scope.new]

    @contextmanager
    def estimator(self, scope: Scope) -> Iterator[Estimator]:
        view = self._context.view()
        with self._catalogue.frozen() as db:
            yield Estimator(self._context, view, db, scope)


def _likely(estimator: Estimator, at_least: float) -> dict[Keyword, Estimate]:
    if not 0 < at_least <= 1:
        raise InputError(f"A probability to accept is above 0 and at most 1, not {at_least}.")
    estimates = {term: estimator.covering(term, at_least) for term in estimator.terms}
    return {term: estimate[: estimate.count(at_least)] for term, estimate in estimates.items()}


def _tags(estimator: Estimator, found: dict[Keyword, Estimate]) -> list[Decision]:
    return [
        Decision(keyword.id, number, True, probability)
        for keyword, estimate in found.items()
        for number, probability in zip(
            estimator.numbers(estimate.rows), estimate.probabilities.tolist(), strict=True
        )
    ]


def _digest(tags: Sequence[Decision]) -> str:
    return hashlib.sha256(repr(sorted((tag.keyword, tag.image) for tag in tags)).encode()).hexdigest()[:16]


def _decisions(db: Connection, pairs: Sequence[tuple[str, str]]) -> list[bool | None]:
    numbers = images.numbers_of(db, [image for image, _ in pairs])
    named = [keywords.find(db, name).id for _, name in pairs]
    return reviews.decisions(db, list(zip(named, numbers, strict=True)))


def _named(named: set[Keyword]) -> str:
    return f"“{next(iter(named)).name}”" if len(named) == 1 else f"{len(named):,} keywords"


def _summary(answers: Sequence[bool | None], named: set[Keyword]) -> str:
    words = {True: "yes", False: "no", None: "taken back"}
    counts = ", ".join(f"{count:,} {words[answer]}" for answer, count in Counter(answers).items())
    return f"Reviewed {_named(named)}: {counts}"
