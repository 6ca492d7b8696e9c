"""Gather what the learner learns from: a bounded part of the marks, and a sample of the library."""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Ints
from picsom.relevance.feedback import Feedback, Objects
from picsom.relevance.index import Index
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.sampling import at_random, spread

MARKS_PER_SIDE = 200
REGIONS = 50
BACKGROUND = 96


@dataclass(frozen=True)
class TrainingSet:
    marked: FeatureBatch
    labels: Bools
    pointed: Ints
    """The places in ``marked`` of the relevant parts of images."""
    background: FeatureBatch
    """A sample of the library, against which responses are standardised."""

    @classmethod
    def of(cls, index: Index, feedback: Feedback, objects: Objects) -> "TrainingSet":
        keys = list(index.spaces_of(objects))
        background = at_random(index, index.live, BACKGROUND)
        if len(others := background[~np.isin(background, feedback.relevant)]) > BACKGROUND // 2:
            background = others
        regions = [feedback.regions[place] for place in _kept(len(feedback.regions), REGIONS)]
        relevant, nonrelevant = (
            rows[_kept(len(rows), MARKS_PER_SIDE)] for rows in (feedback.relevant, feedback.nonrelevant)
        )
        rows = np.concatenate([relevant, nonrelevant, _pseudo_negatives(background, feedback)])
        batches = [FeatureBatch.of_region(index, keys, region) for region in regions]
        marked = FeatureBatch.joined([*batches, FeatureBatch.of_rows(index, keys, rows)])
        labels = np.r_[[region.relevant for region in regions], np.arange(len(rows)) < len(relevant)]
        pointed = np.flatnonzero([region.relevant and region.cover is not None for region in regions])
        return cls(marked, labels.astype(bool), pointed, FeatureBatch.of_rows(index, keys, background))


def _pseudo_negatives(background: Ints, feedback: Feedback) -> Ints:
    """Random images to count as nonrelevant, for a user who has said yes far more often than no."""
    lacking = len(feedback.relevant) - 1 - len(feedback.nonrelevant)
    unmarked = ~np.isin(background, np.r_[feedback.relevant, feedback.nonrelevant])
    return background[unmarked][: max(lacking, 0)]


def _kept(count: int, most: int) -> Ints:
    """The latest marks, which lie where the search now is, and an even sample of the earlier ones."""
    earlier = max(count - most // 2, 0)
    return np.r_[spread(earlier, most // 2), earlier:count]
