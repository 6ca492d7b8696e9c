"""One round of the ``refined`` method."""

import numpy as np

from picsom.arrays import Ints
from picsom.relevance.evidence import Evidence, Ranking, Request
from picsom.relevance.focusing.hierarchy import node_sums
from picsom.relevance.index import Index
from picsom.relevance.rounds.labels import overview
from picsom.relevance.rounds.refined.candidates import Scout
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.refined.odds import Odds

CANDIDATES = 400
MOST_DOUBTFUL_CANDIDATES = 5000
MATCHED_FROM = 0.3
"""Of the way from a picture's worst leaf to its best. With more, a match is only a piece of the thing."""


def rank(index: Index, evidence: Evidence, request: Request) -> Ranking:
    if not evidence.names_a_subject:
        return overview(index, request)
    learner = Learner.fit(index, evidence, request.objects)
    scout = Scout.of(learner)
    rows = scout.candidates(request.allowed, max(request.candidates or CANDIDATES, request.count))
    sampled, weights = scout.sample_of_rest(request.allowed, rows)
    odds, scores = Odds.of(learner), learner.scores(rows)
    remaining = odds.remaining(np.r_[scores, learner.scores(sampled)], np.r_[np.ones(len(rows)), weights])

    doubtful = request.order == "doubtful"
    if doubtful and not request.candidates and 2 * remaining.expected > len(rows):
        # The doubtful images come after the sure ones, which may have filled the candidates.
        rows = scout.candidates(
            request.allowed, max(len(rows), min(2 * remaining.expected, MOST_DOUBTFUL_CANDIDATES))
        )
        scores = learner.scores(rows)
    chances = odds.probabilities(scores)
    best = index.best_first(rows, -abs(chances - 0.5) if doubtful else scores)
    best = best[chances[best] >= request.at_least][: request.count]
    nodes = _matched_nodes(learner, rows[best])
    return Ranking(rows[best], scores[best], nodes, learner.shares(), chances[best], remaining)


def _matched_nodes(learner: Learner, rows: Ints) -> Ints:
    """The node that holds most of the leaves that speak for each picture, and least of the others."""
    index = learner.index
    if not len(rows) or not learner.lesson.labels.any() or all(key.kind == "images" for key in learner.keys):
        return index.roots(rows)
    worth = learner.leaf_worth(rows)
    bar = worth.min(1) + MATCHED_FROM * np.ptp(worth, axis=1)
    gains = (worth - bar[:, None]) * np.sqrt(index.areas[rows, : index.leaves])
    return np.where(index.is_node(rows), node_sums(index, rows, gains), -np.inf).argmax(1)
