"""Score the undecided images for one keyword, with the learner and the candidates of the query rounds."""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.feedback import Feedback
from picsom.relevance.index import Index
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.learner import Learner


@dataclass(frozen=True)
class KeywordScores:
    rows: Ints
    """The candidates, then a sample of the other undecided images."""
    candidates: int
    weights: Floats
    """How many images each row stands for."""
    scores: Floats
    cosines: Floats | None
    """Between the keyword's name and each image. None in a library without words."""

    @classmethod
    def of(
        cls, index: Index, feedback: Feedback, name: Floats | None, undecided: Bools, count: int
    ) -> "KeywordScores":
        """``name`` is the keyword's text vector."""
        learner = Learner.fit(index, feedback, "both")
        generator = CandidateGenerator.of(learner)
        candidates = generator.candidates(undecided, count)
        sampled, weights = generator.sample_of_rest(undecided, candidates)
        rows = np.r_[candidates, sampled].astype(np.int32)
        return cls(
            rows,
            len(candidates),
            np.r_[np.ones(len(candidates)), weights].astype(np.float32),
            learner.scores(rows),
            _cosines(index, name, rows),
        )


def _cosines(index: Index, name: Floats | None, rows: Ints) -> Floats | None:
    """Unlike a score, which is relative to the library, a cosine tells when no image shows the thing."""
    if name is None or (key := index.text_space("images")) is None:
        return None
    space = index.spaces[key]
    return space.reduction.restore(space.vectors(rows)[:, 0]) @ name
