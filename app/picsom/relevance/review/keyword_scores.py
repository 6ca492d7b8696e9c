"""Score the undecided images for one keyword, with the learner and the candidates of the query rounds."""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.rounds.refined.candidates import CandidateGenerator
from picsom.relevance.rounds.refined.learner import Learner

CANDIDATES = 300
BEST = 10


@dataclass(frozen=True)
class KeywordScores:
    rows: Ints
    """The candidates, then a sample of the other undecided images."""
    candidates: int
    weights: Floats
    """How many images each row stands for."""
    scores: Floats
    best: float
    """The mean of the best scores among all unlabelled images, so that neither a filter nor the model's own
    tags make the rest look better."""
    cosines: Floats | None
    """Between the keyword's name and each image. Unlike a score, which is relative to the library, it tells
    when no image shows the thing. None in a library without words."""

    @classmethod
    def of(
        cls, learner: Learner, name: Floats | None, unlabelled: Bools, undecided: Bools, count: int
    ) -> "KeywordScores":
        """``name`` is the keyword's text vector. The ``undecided`` images are some of the ``unlabelled``."""
        generator = CandidateGenerator.of(learner)
        candidates = generator.candidates(undecided, count)
        sampled, weights = generator.sample_of_rest(undecided, candidates)
        rows = np.r_[candidates, sampled].astype(np.int32)
        scores = reference = learner.scores(rows)
        if count != CANDIDATES or not np.array_equal(unlabelled, undecided):
            reference = learner.scores(generator.candidates(unlabelled, CANDIDATES))
        cosines = None
        if name is not None and (key := learner.index.text_space("images")):
            space = learner.index.spaces[key]
            cosines = space.reduction.restore(space.vectors(rows)[:, 0]) @ name
        weights = np.r_[np.ones(len(candidates)), weights].astype(np.float32)
        return cls(rows, len(candidates), weights, scores, float(np.sort(reference)[-BEST:].mean()), cosines)
