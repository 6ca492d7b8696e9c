"""Query rounds: from the marks so far to the next page of images."""

from picsom.relevance.feedback import Ranker
from picsom.relevance.rounds import paper, refined
from picsom.relevance.rounds.labels import unit_labels
from picsom.relevance.rounds.surfaces import feedback_surface

METHODS: dict[str, Ranker] = {"refined": refined.rank, "picsom": paper.rank}

__all__ = ["METHODS", "feedback_surface", "unit_labels"]
