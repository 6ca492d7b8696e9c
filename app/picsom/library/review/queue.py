"""Choose the next questions over all keywords, while estimating only a few of them."""

from dataclasses import dataclass
from math import inf

import numpy as np

from picsom.library.review.estimates import Estimate, Estimator
from picsom.relevance.review.acquisition import LIKELY
from picsom.storage.keyword_tree import Keyword

GROUP = 5
"""Questions about one keyword that are asked together."""
REPEAT_DISCOUNT = 0.7
"""On each further group of a keyword in one screen, as it cannot learn from the answers to the first."""
OUTDATED_DISCOUNT = 0.5
"""A keyword that has changed since it was estimated is waited for only if it promised twice the next."""


@dataclass(frozen=True)
class Summary:
    stamp: object
    gain: float
    """Of its best group of questions."""
    likely: int
    precision: float | None


class Queue:
    """Lazy greedy selection (Minoux): a keyword's last known gain says whether to estimate it again."""

    def __init__(self) -> None:
        self.summaries: dict[int, Summary] = {}

    def outdated(self, estimator: Estimator) -> list[Keyword]:
        """Those that were never estimated come first."""
        stamps = estimator.stamps
        known = {keyword: summary.stamp for keyword, summary in list(self.summaries.items())}
        due = [term for term in estimator.terms if known.get(term.id) != stamps[term.id]]
        return sorted(due, key=lambda term: term.id in known)

    def update(self, estimator: Estimator, keyword: Keyword) -> Estimate:
        estimate = estimator.covering(keyword, LIKELY)
        likely = estimate.probabilities[: estimate.count(LIKELY)]
        gain = float(np.sort(estimate.gains)[-GROUP:].sum())
        precision = float(likely.mean()) if len(likely) else None
        self.summaries[keyword.id] = Summary(estimator.stamps[keyword.id], gain, len(likely), precision)
        return estimate

    def questions(self, estimator: Estimator, limit: int) -> dict[Keyword, Estimate]:
        """At most ``limit`` in all, by keyword."""
        groups = -(-limit // GROUP)
        unknown = [term for term in estimator.terms if term.id not in self.summaries]
        for term in unknown[:groups]:
            self.update(estimator, term)

        def priority(term: Keyword) -> float:
            if (summary := self.summaries.get(term.id)) is None:
                return -inf
            return summary.gain * (1 if summary.stamp == estimator.stamps[term.id] else OUTDATED_DISCOUNT)

        offers: list[tuple[float, Keyword, Estimate]] = []
        for term in sorted(estimator.terms, key=priority, reverse=True):
            chosen = _best(offers, limit)
            if sum(len(group.rows) for *_, group in chosen) >= limit and priority(term) <= chosen[-1][0]:
                break
            estimate = self.update(estimator, term)
            order = np.argsort(-estimate.gains, kind="stable")[:limit]
            for start in range(0, len(order), GROUP):
                group = estimate[order[start : start + GROUP]]
                offers.append((float(group.gains.sum()) * REPEAT_DISCOUNT ** (start // GROUP), term, group))
        by_keyword: dict[Keyword, list[Estimate]] = {}
        for _, term, group in _best(offers, limit):
            by_keyword.setdefault(term, []).append(group[:limit])
            limit -= len(group.rows)
        return {term: Estimate.joined(parts) for term, parts in by_keyword.items()}


def _best(offers: list[tuple[float, Keyword, Estimate]], limit: int) -> list[tuple[float, Keyword, Estimate]]:
    """The fewest of the best groups that hold ``limit`` questions."""
    ranked = sorted(offers, key=lambda offer: -offer[0])
    return ranked[: np.searchsorted(np.cumsum([len(group.rows) for *_, group in ranked]), limit) + 1]
