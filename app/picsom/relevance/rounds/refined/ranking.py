"""One round of the ``refined`` method."""

import numpy as np

from picsom.arrays import Ints
from picsom.relevance.feedback import Feedback, Ranking, Request
from picsom.relevance.focusing.hierarchy import node_sums
from picsom.relevance.index import Index
from picsom.relevance.rounds.labels import overview
from picsom.relevance.rounds.refined.calibration import Calibration
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.learner import Learner

CANDIDATES = 400
MOST_DOUBTFUL_CANDIDATES = 5000
MATCHED_FROM = 0.3
"""Of the way from an image's worst leaf to its best. With more, a match is only a piece of the thing."""


def rank(index: Index, feedback: Feedback, request: Request) -> Ranking:
    if not feedback.names_a_subject:
        return overview(index, request)
    learner = Learner.fit(index, feedback, request.objects)
    generator = CandidateGenerator.of(learner)
    rows = generator.candidates(request.allowed, max(request.candidates or CANDIDATES, request.count))
    sampled, weights = generator.sample_of_rest(request.allowed, rows)
    calibration, scores = Calibration.of(learner), learner.scores(rows)
    remaining = calibration.remaining(
        np.r_[scores, learner.scores(sampled)], np.r_[np.ones(len(rows)), weights]
    )

    doubtful = request.order == "doubtful"
    if doubtful and not request.candidates and 2 * remaining.expected > len(rows):
        # The doubtful images come after the sure ones, which may have filled the candidates.
        rows = generator.candidates(
            request.allowed, max(len(rows), min(2 * remaining.expected, MOST_DOUBTFUL_CANDIDATES))
        )
        scores = learner.scores(rows)
    chances = calibration.probabilities(scores)
    best = index.best_first(rows, -abs(chances - 0.5) if doubtful else scores)
    best = best[chances[best] >= request.at_least][: request.count]
    nodes = matched_nodes(learner, rows[best])
    return Ranking(rows[best], scores[best], nodes, learner.shares(), chances[best], remaining)


def matched_nodes(learner: Learner, rows: Ints) -> Ints:
    """The node that holds most of the leaves that speak for each image, and least of the others."""
    index = learner.index
    if (
        not len(rows)
        or not learner.training_set.labels.any()
        or all(key.kind == "images" for key in learner.keys)
    ):
        return index.roots(rows)
    contribution = learner.leaf_contributions(rows)
    bar = contribution.min(1) + MATCHED_FROM * np.ptp(contribution, axis=1)
    gains = (contribution - bar[:, None]) * np.sqrt(index.areas[rows, : index.leaves])
    return np.where(index.is_node(rows), node_sums(index, rows, gains), -np.inf).argmax(1)
