"""One keyword's probabilities, from all that the catalogue says about it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import ref

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Bools, Floats, Ints
from picsom.indexing.describing import embed_texts
from picsom.library.context import LibraryContext
from picsom.library.review.types import Scope, Suggestion
from picsom.library.view import View
from picsom.relevance.feedback import Feedback
from picsom.relevance.reduction import unit
from picsom.relevance.review import calibration
from picsom.relevance.review.acquisition import expected_gains
from picsom.relevance.review.cooccurrence import log_likelihood_ratios
from picsom.relevance.review.keyword_scores import KeywordScores
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.refined.ranking import matched_nodes
from picsom.relevance.sampling import sample
from picsom.storage import images, keyword_tree, keywords, reviews
from picsom.storage.images import Filter
from picsom.storage.keyword_tree import Keyword

CANDIDATES = 300
MOST_CANDIDATES = 20_000
LABELS_PER_SIDE = 200


@dataclass(frozen=True)
class Estimate:
    rows: Ints
    """The candidates, the likeliest first."""
    probabilities: Floats
    gains: Floats
    """What a question about each is worth."""

    def __getitem__(self, places: Ints | slice) -> "Estimate":
        return Estimate(self.rows[places], self.probabilities[places], self.gains[places])

    @classmethod
    def joined(cls, parts: Sequence["Estimate"]) -> "Estimate":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def count(self, at_least: float) -> int:
        return int(np.count_nonzero(self.probabilities >= at_least))


@dataclass(frozen=True)
class Labels:
    members: Ints
    confirmed: Ints
    """A sample of the members that are not a model's."""
    rejected: Ints


class Estimator:
    """Works on one view and one connection. What is costly is kept with the view."""

    def __init__(self, context: LibraryContext, view: View, db: Connection, scope: Scope) -> None:
        self._context, self._view, self._db, self._scope = context, view, db, scope
        self._index = view.ready_index
        self._tree = keyword_tree.load(db)
        self._has_words = self._index.text_space("images") is not None
        self._allowed = view.allowed(db, scope.filter)
        self._reviewed_up_to = (reviews.reviewed_up_to(db) or 0) if scope.new else 0
        # A filter may be by keywords, so that any answer can change what it lets pass.
        narrowed = None if scope.filter == Filter() else (scope.filter, keywords.revision(db))
        self._state = narrowed, self._reviewed_up_to

    @cached_property
    def terms(self) -> list[Keyword]:
        if self._scope.keyword is not None:
            return [self._tree.find(self._scope.keyword)]
        return self._view.cache.get(("terms", keywords.revision(self._db)), lambda: reviews.terms(self._db))

    @cached_property
    def stamps(self) -> dict[int, Hashable]:
        """For each of the terms, something that changes when its scores must be computed again."""
        revisions = dict(keywords.revisions(self._db, [term.id for term in self.terms]))
        shared = ref(self._view), self._state
        return {term.id: (term, revisions.get(term.id), shared) for term in self.terms}

    def covering(self, keyword: Keyword, at_least: float) -> Estimate:
        """With candidates enough to hold all that are this likely: the maps order them only roughly."""
        count = CANDIDATES
        while True:
            estimate = self.estimate(keyword, count)
            if (
                3 * estimate.count(at_least) <= count
                or len(estimate.rows) < count
                or count == MOST_CANDIDATES
            ):
                return estimate
            count = min(4 * count, MOST_CANDIDATES)

    def estimate(self, keyword: Keyword, count: int = CANDIDATES) -> Estimate:
        labels = self._labels(keyword)
        if (scored := self.scores(keyword, labels, count)) is None:
            return Estimate(np.zeros(0, np.intp), np.zeros(0), np.zeros(0))
        probabilities = calibration.probabilities(self.features(keyword, labels, scored))
        decided = len(labels.confirmed) + len(labels.rejected)
        gains = expected_gains(probabilities, scored.weights, len(labels.members), decided)
        best = self._index.best_first(scored.rows[: scored.candidates], probabilities[: scored.candidates])
        return Estimate(scored.rows[best], probabilities[best], gains[best])

    def numbers(self, estimate: Estimate) -> list[int]:
        return self._view.numbers[estimate.rows].tolist()

    def suggestions(self, estimates: Mapping[Keyword, Estimate]) -> list[Suggestion]:
        found = []
        for keyword, estimate in estimates.items():
            if not (numbers := self.numbers(estimate)):
                continue
            learner = Learner.fit(self._index, self._feedback(keyword, self._labels(keyword)), "both")
            nodes, records = matched_nodes(learner, estimate.rows), images.records(self._db, numbers)
            for number, probability, node in zip(numbers, estimate.probabilities, nodes, strict=True):
                image = records[number]
                found.append(
                    Suggestion(
                        image.id, keyword.name, float(probability), int(node), image.width, image.height
                    )
                )
        return found

    def scores(self, keyword: Keyword, labels: Labels, count: int) -> KeywordScores | None:
        """None if there is nothing to learn from, or nothing to ask."""

        def compute() -> KeywordScores | None:
            undecided: Bools = self._allowed & (self._view.numbers > self._reviewed_up_to)
            undecided[labels.members] = undecided[labels.rejected] = False
            if not undecided.any() or not (self._has_words or len(labels.confirmed)):
                return None
            return KeywordScores.of(self._index, self._feedback(keyword, labels), undecided, count)

        # An ancestor's rejections count too, and its revision moves with every other child.
        said = keywords.revisions(self._db, [keyword.id]), hash(labels.rejected.tobytes())
        return self._view.cache.get(("review", keyword, said, self._state, count), compute)

    def features(self, keyword: Keyword, labels: Labels, scored: KeywordScores) -> dict[str, Floats]:
        numbers = self._view.numbers[np.r_[labels.confirmed, scored.rows]].tolist()
        on_images = reviews.confirmed_keywords(self._db, numbers)
        kin = {*self._tree.lineage(keyword.id), *self._tree.subtree(keyword.id)}
        tags = [on_images[number] - kin for number in numbers]
        members, undecided = tags[: len(labels.confirmed)], tags[len(labels.confirmed) :]
        is_tagged = np.array([bool(each) for each in undecided])
        ratios = log_likelihood_ratios(members, undecided)
        return calibration.features(scored, len(labels.confirmed), len(labels.rejected), is_tagged, ratios)

    def _labels(self, keyword: Keyword) -> Labels:
        view, db = self._view, self._db

        def read() -> Labels:
            confirmed = view.described(reviews.confirmed_members(db, keyword.id))
            return Labels(
                view.described(keywords.members(db, keyword.id)),
                sample(self._index, confirmed, LABELS_PER_SIDE),
                view.described(keywords.rejections(db, keyword.id)),
            )

        return view.cache.get(
            ("labels", keyword.id, keywords.revisions(db, self._tree.lineage(keyword.id))), read
        )

    def _feedback(self, keyword: Keyword, labels: Labels) -> Feedback:
        words = None
        if self._has_words:
            # "Birds|turkey" is named by two levels only where the last one alone would be ambiguous.
            names = [", ".join(reversed(keyword.name.split("|"))), *keyword.synonyms]
            vectors = embed_texts(names, self._context.runtime)
            words = unit(vectors[0] + vectors.mean(0))
        return Feedback(labels.confirmed, sample(self._index, labels.rejected, LABELS_PER_SIDE), words=words)
