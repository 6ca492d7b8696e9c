"""The ``refined`` method: the maps propose candidates, and a learner scores them on their vectors."""

from picsom.relevance.rounds.refined.ranking import rank

__all__ = ["rank"]
