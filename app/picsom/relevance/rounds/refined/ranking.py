"""One round of the ``refined`` method."""

from dataclasses import replace

import numpy as np

from picsom.arrays import Ints
from picsom.relevance.feedback import Feedback, Ranking, Request
from picsom.relevance.focusing.hierarchy import node_sums
from picsom.relevance.index import Index
from picsom.relevance.rounds.labels import overview
from picsom.relevance.rounds.refined.calibration import Calibration
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.exploration import best_of_unexplored, places_to_explore
from picsom.relevance.rounds.refined.hyperparameters import FITTED, Hyperparameters
from picsom.relevance.rounds.refined.learner import Learner

CANDIDATES = 400
MOST_DOUBTFUL_CANDIDATES = 5000
MATCHED_WITHIN = 0.5
"""Of the way from an image's best leaf to a usual one. With less, a match is only a piece of the thing."""


def rank(index: Index, feedback: Feedback, request: Request, constants: Hyperparameters = FITTED) -> Ranking:
    if not feedback.names_a_subject:
        return overview(index, request)
    learner = Learner.fit(index, feedback, request.objects, constants)
    generator = CandidateGenerator.of(learner)
    if request.candidates:
        rows = generator.candidates(request.allowed, max(request.candidates, request.count))
        scores = learner.scores(rows)
    else:
        count = max(CANDIDATES, request.count)
        rows, scores = generator.scored_candidates(request.allowed, count, feedback.relevant)
    sampled, weights = generator.sample_of_rest(request.allowed, rows)
    calibration = Calibration.of(learner, feedback)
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
    best = best[chances[best] >= request.at_least]
    rows, scores, exploring = rows[best], scores[best], range(0)

    seen = np.r_[feedback.relevant, feedback.nonrelevant, request.skipped]
    places = places_to_explore(chances[best], request.page, len(seen), dry=remaining.dry)
    if places or remaining.dry:
        others = np.r_[rows[request.page - places :], generator.survey(request.allowed, rows)]
        probes, probe_scores = best_of_unexplored(learner, seen, others)
        remaining = replace(remaining, dry=remaining.dry and not len(probes))
        probes, probe_scores = probes[:places], probe_scores[:places]
        if len(probes):
            exploring, kept = range(request.page - len(probes), request.page), ~np.isin(rows, probes)
            rows = np.insert(rows[kept], exploring.start, probes)
            scores = np.insert(scores[kept], exploring.start, probe_scores)

    rows, scores = rows[: request.count], scores[: request.count]
    nodes, chances = matched_nodes(learner, rows), calibration.probabilities(scores)
    guesses = learner.prior_mean.guesses
    return Ranking(rows, scores, nodes, learner.shares(), chances, remaining, guesses, exploring)


def matched_nodes(learner: Learner, rows: Ints) -> Ints:
    """The node that holds most of the leaves that speak for each image, and least of the others."""
    index = learner.index
    if not len(rows) or all(key.kind == "images" for key in learner.keys):
        return index.roots(rows)
    contributions = learner.leaf_contributions(rows)
    best = contributions.max(1, keepdims=True)
    gains = (contributions - best + MATCHED_WITHIN * best.clip(1)) * np.sqrt(
        index.areas[rows, : index.leaves]
    )
    return np.where(index.is_node(rows), node_sums(index, rows, gains), -np.inf).argmax(1)
