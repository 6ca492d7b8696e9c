"""One keyword's probabilities, from all that the catalogue says about it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import ref
from zlib import crc32

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Floats, Ints
from picsom.files.keywords import LEVEL_SEPARATOR
from picsom.indexing.describing import embed_texts
from picsom.library.context import LibraryContext
from picsom.library.review.types import Scope, Suggestion
from picsom.library.view import View
from picsom.relevance.feedback import Feedback
from picsom.relevance.reduction import unit
from picsom.relevance.review import calibration
from picsom.relevance.review.acquisition import expected_gains
from picsom.relevance.review.cooccurrence import log_likelihood_ratios
from picsom.relevance.review.keyword_scores import CANDIDATES, KeywordScores
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.refined.ranking import matched_nodes
from picsom.relevance.sampling import sample
from picsom.storage import images, keyword_tree, keywords, reviews
from picsom.storage.images import Filter
from picsom.storage.keyword_tree import Keyword

MOST_CANDIDATES = 20_000
LABELS_PER_SIDE = 200
MOST_FROM_A_NAME = 0.8
"""Until an image has the keyword, its name may be finding look-alikes: giraffes for "kangaroo"."""
CONTRASTED_TERMS = 48
CONTRAST_PRIOR = 10
"""The mean of n other names is taken off a name with the weight n / (n + this)."""


@dataclass(frozen=True)
class Estimate:
    rows: Ints
    """The candidates, the likeliest first."""
    probabilities: Floats
    predictions: Floats
    """The probabilities before their correction by the keyword's own answers."""
    gains: Floats
    """What a question about each is worth."""

    def __getitem__(self, places: Ints | slice) -> "Estimate":
        return Estimate(*(values[places] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence["Estimate"]) -> "Estimate":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def count(self, at_least: float) -> int:
        return int(np.count_nonzero(self.probabilities >= at_least))


@dataclass(frozen=True)
class Labels:
    members: Ints
    confirmed: Ints
    """The members that are not a model's."""
    sampled: Ints
    """Those of them to learn from."""
    rejected: Ints
    offset: float
    """How far its answers have been from their predictions, in log odds."""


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
        self._vocabulary, self._contrasted = view.cache.get(
            ("terms", keywords.revision(db)), self._read_terms
        )
        self._state = narrowed, self._reviewed_up_to, self._contrasted

    @cached_property
    def terms(self) -> list[Keyword]:
        if self._scope.keyword is not None:
            return [self._tree.find(self._scope.keyword)]
        return self._vocabulary

    def _read_terms(self) -> tuple[list[Keyword], tuple[str, ...]]:
        """All the terms, and a sample of their names that one more term seldom changes."""
        terms = reviews.terms(self._db)
        names = sorted({term.leaf for term in terms}, key=lambda name: crc32(name.encode()))
        return terms, tuple(names[:CONTRASTED_TERMS])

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
        labels = self.labels(keyword)
        if (scored := self.scores(keyword, labels, count)) is None:
            return Estimate(np.zeros(0, np.intp), *np.zeros((3, 0)))
        probabilities, predictions = calibration.probabilities(self.features(keyword, labels, scored))
        if not len(labels.confirmed):
            probabilities = probabilities * MOST_FROM_A_NAME
        decided = len(labels.confirmed) + len(labels.rejected)
        gains = expected_gains(probabilities, scored.weights, len(labels.members), decided)
        best = self._index.best_first(scored.rows[: scored.candidates], probabilities[: scored.candidates])
        return Estimate(scored.rows, probabilities, predictions, gains)[best]

    def numbers(self, rows: Ints) -> list[int]:
        return self._view.numbers[rows].tolist()

    def suggestions(self, estimates: Mapping[Keyword, Estimate]) -> list[Suggestion]:
        found = []
        for keyword, estimate in estimates.items():
            if not (numbers := self.numbers(estimate.rows)):
                continue
            learner = self._learner(keyword, self.labels(keyword))
            nodes, records = matched_nodes(learner, estimate.rows), images.records(self._db, numbers)
            for number, probability, node in zip(numbers, estimate.probabilities, nodes, strict=True):
                image = records[number]
                found.append(
                    Suggestion(
                        image.id, keyword.name, float(probability), int(node), image.width, image.height
                    )
                )
        return found

    def scores(self, keyword: Keyword, labels: Labels, count: int = CANDIDATES) -> KeywordScores | None:
        """None if there is nothing to learn from, or nothing to ask."""

        def compute() -> KeywordScores | None:
            unlabelled = self._view.live.copy()
            unlabelled[labels.confirmed] = unlabelled[labels.rejected] = False
            undecided = unlabelled & self._allowed & (self._view.numbers > self._reviewed_up_to)
            undecided[labels.members] = False
            if not undecided.any() or not (self._has_words or len(labels.confirmed)):
                return None
            return KeywordScores.of(
                self._learner(keyword, labels), self._name(keyword), unlabelled, undecided, count
            )

        # An ancestor's rejections count too, and its revision moves with every other child.
        said = keywords.revisions(self._db, [keyword.id]), hash(labels.rejected.tobytes())
        return self._view.cache.get(("review", keyword, said, self._state, count), compute)

    def features(self, keyword: Keyword, labels: Labels, scored: KeywordScores) -> dict[str, Floats]:
        numbers = self.numbers(np.r_[labels.sampled, scored.rows])
        on_images = reviews.confirmed_keywords(self._db, numbers)
        kin = {*self._tree.lineage(keyword.id), *self._tree.subtree(keyword.id)}
        tags = [on_images[number] - kin for number in numbers]
        members, undecided = tags[: len(labels.sampled)], tags[len(labels.sampled) :]
        ratios = log_likelihood_ratios(members, undecided)
        return calibration.features(
            scored, len(labels.confirmed), len(labels.rejected), ratios, labels.offset
        )

    def labels(self, keyword: Keyword) -> Labels:
        view, db = self._view, self._db

        def read() -> Labels:
            confirmed = view.described(reviews.confirmed_members(db, keyword.id))
            return Labels(
                view.described(keywords.members(db, keyword.id)),
                confirmed,
                sample(self._index, confirmed, LABELS_PER_SIDE),
                view.described(keywords.rejections(db, keyword.id)),
                calibration.offset_from(reviews.predictions(db, keyword.id)),
            )

        return view.cache.get(
            ("labels", keyword.id, keywords.revisions(db, self._tree.lineage(keyword.id))), read
        )

    def _name(self, keyword: Keyword) -> Floats | None:
        if not self._has_words:
            return None
        # "Birds|turkey" is named by two levels only where the last one alone would be ambiguous.
        names = [", ".join(reversed(keyword.name.split(LEVEL_SEPARATOR))), *keyword.synonyms]
        vectors = embed_texts(names, self._context.runtime)
        return unit(vectors[0] + vectors.mean(0))

    def _learner(self, keyword: Keyword, labels: Labels) -> Learner:
        if (words := self._name(keyword)) is not None:
            # An image that fits all of the vocabulary's names speaks for none of them.
            others = self._view.cache.get(
                ("names", self._contrasted), lambda: embed_texts(self._contrasted, self._context.runtime)
            )[[name != keyword.leaf for name in self._contrasted]]
            words = unit(words - others.sum(0) / (len(others) + CONTRAST_PRIOR))
        feedback = Feedback(
            labels.sampled, sample(self._index, labels.rejected, LABELS_PER_SIDE), words=words
        )
        return Learner.fit(self._index, feedback, "both")
