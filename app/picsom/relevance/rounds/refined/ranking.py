"""One round of the ``refined`` method."""

import numpy as np

from picsom.arrays import Ints
from picsom.relevance.evidence import Evidence, Ranking, Request
from picsom.relevance.index import Index
from picsom.relevance.rounds.labels import overview
from picsom.relevance.rounds.refined.candidates import propose
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.refined.lineup import Lineup
from picsom.relevance.rounds.refined.odds import Odds
from picsom.segmentation.tree import leaves_under

CANDIDATES = 400


def rank(index: Index, evidence: Evidence, request: Request) -> Ranking:
    if not evidence.names_a_subject:
        return overview(index, request)
    learner = Learner.fit(index, evidence, request.objects)
    rows = propose(learner, request.allowed, max(request.candidates or CANDIDATES, request.count))
    scores = learner.scores(rows)
    odds = Odds.fit(learner.held_out, learner.lesson.labels)
    chances = odds.probabilities(scores)
    merits = -abs(chances - 0.5) if request.order == "doubtful" else scores
    best = index.best_first(rows, merits)
    best = best[chances[best] >= request.at_least][: request.count]
    rest = np.setdiff1d(learner.lesson.background_rows, rows)
    rest = rest[request.allowed[rest]]
    weight = (np.count_nonzero(request.allowed) - len(rows)) / max(len(rest), 1)
    remaining = odds.remaining(scores, learner.scores(rest), weight)
    nodes = _matched_nodes(learner, rows[best])
    return Ranking(rows[best], scores[best], nodes, learner.shares(), chances[best], remaining)


def _matched_nodes(learner: Learner, rows: Ints) -> Ints:
    """The node that holds most of the leaves that speak for each picture, and least of the others."""
    index = learner.index
    keys = [key for key in learner.keys if key.kind == "segments"]
    if not keys or not learner.lesson.labels.any():
        return index.roots(rows)
    nodes = np.empty(len(rows), np.intp)
    lineup = Lineup.of_rows(index, keys, rows)
    worth = np.sum(
        [learner.worth(key, v.reshape(-1, v.shape[2])) for key, v in lineup.vectors.items()], axis=0
    )
    for place, (row, values) in enumerate(zip(rows, worth.reshape(lineup.areas.shape), strict=True)):
        leaves = int(index.leaf_counts[row])
        values = values[:leaves]
        gains = (values - (values.max() + np.median(values)) / 2) * np.sqrt(lineup.areas[place, :leaves])
        nodes[place] = (leaves_under(index.merges[row, : leaves - 1]) @ gains).argmax()
    return nodes
