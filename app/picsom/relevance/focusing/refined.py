"""The refined method: a keyword is where it beats the picture's other keywords and the background."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.focusing.fitting import Models, fit_models
from picsom.relevance.focusing.focus import Focus, rest_of_library, sample
from picsom.relevance.focusing.hierarchy import node_sums
from picsom.relevance.focusing.parts import Parts, border_contact
from picsom.relevance.index import Index

MOST_SLOTS = 16
"""Keywords that compete in one picture."""
LIBRARY_SAMPLE = 256


@dataclass(frozen=True)
class Subject:
    """The keyword to focus, and what is known about it."""

    keyword: int
    keywords_on: Callable[[Ints], Sequence[Sequence[int]]]
    """Looks up the keywords of some rows."""
    verdicts: Mapping[int, Floats]
    """By row, (leaves,): 1 where the user said yes, −1 where no, and 0 elsewhere."""


@dataclass(frozen=True)
class RefinedFocuser:
    subject: Subject
    places: Mapping[int, int]
    """Each keyword's row in the models. The subject's is 0."""
    models: Models

    @classmethod
    def fit(cls, index: Index, rows: Ints, subject: Subject) -> "RefinedFocuser":
        """Learn from ``rows``: some of the keyword's pictures, and some with other keywords."""
        keywords = subject.keywords_on(rows)
        counts = Counter(chain.from_iterable(keywords))
        rivals = [keyword for keyword, _ in counts.most_common() if keyword != subject.keyword]
        places = {keyword: place for place, keyword in enumerate([subject.keyword, *rivals])}
        models = fit_models(
            Parts.stored(index, rows),
            _slots(keywords, places),
            len(places),
            border_contact(index, rows),
            _verdicts(index, rows, subject),
            Parts.stored(index, sample(index, rest_of_library(index, rows), LIBRARY_SAMPLE)),
        )
        return cls(subject, places, models)

    def chances(self, parts: Parts, rows: Ints) -> Floats:
        """(rows, parts): the keyword's share of each part, against its strongest rival there."""
        slots = _slots(self.subject.keywords_on(rows), self.places)
        slots[:, 0] = 0
        shares = self.models.shares(parts, slots)
        return shares[:, 0] / (shares[:, 0] + shares[:, 1:].max(1)).clip(1e-12)

    def __call__(self, index: Index, rows: Ints) -> Focus:
        verdicts = _verdicts(index, rows, self.subject)
        chances = np.where(verdicts == 0, self.chances(Parts.stored(index, rows), rows), verdicts > 0)
        leaves = winners(chances)
        # A node scores its overlap with the mask, and the chances order those that miss it.
        claimed = (leaves + chances) / 2 * index.areas[rows, : index.leaves]
        inside = node_sums(index, rows, claimed)
        overlaps = inside / (index.areas[rows] + claimed.sum(1, keepdims=True) - inside).clip(1e-9)
        return Focus(np.where(index.is_node(rows), overlaps, -np.inf), leaves)

    def strengths(self, index: Index, rows: Ints) -> Floats:
        scores = Parts.stored(index, rows).vectors @ self.models.directions[0]
        return scores.max(1, where=index.is_leaf(rows), initial=-np.inf)


def winners(chances: Floats) -> Bools:
    """The parts that the keyword wins; where it wins none, those that it comes nearest to winning."""
    return chances > np.minimum(0.5, 0.8 * chances.max(-1, keepdims=True))


def _slots(keywords: Sequence[Sequence[int]], places: Mapping[int, int]) -> Ints:
    """(pictures, slots): slot 0 is kept for the subject, and the commonest rivals follow."""
    slots = np.full((len(keywords), MOST_SLOTS), len(places))
    for picture, ids in enumerate(keywords):
        known = sorted(places[keyword] for keyword in ids if keyword in places)
        start = 0 if 0 in known else 1
        slots[picture, start : start + len(known)] = known[: MOST_SLOTS - start]
    return slots[:, : np.nonzero(slots < len(places))[1].max(initial=0) + 1]


def _verdicts(index: Index, rows: Ints, subject: Subject) -> Floats:
    verdicts = np.zeros((len(rows), index.leaves), np.float32)
    for place in np.flatnonzero(np.isin(rows, list(subject.verdicts))):
        judged = subject.verdicts[int(rows[place])]
        verdicts[place, : len(judged)] = judged
    return verdicts
