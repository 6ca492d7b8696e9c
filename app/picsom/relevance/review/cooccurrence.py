"""What an image's other keywords say about this one: "mare" implies "foal", and "dress" excludes "skirt"."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from picsom.arrays import Floats

Tags = Sequence[Collection[int]]
"""The other keywords of each of some images."""
SMOOTHING = 4
"""The members that are imagined to be like the look-alikes, before the real ones are counted."""


def log_likelihood_ratios(members: Tags, undecided: Tags) -> Floats:
    """For each undecided image, Σ log P(tag | member) / P(tag | undecided) over its tags: naive Bayes.

    The undecided images are the keyword's look-alikes, so this counts only what the pixels do not tell.
    Images without other keywords are left out of both sides, as nobody may have looked at them yet.
    """
    on_members, on_undecided = (Counter(chain.from_iterable(side)) for side in (members, undecided))
    tagged_members, tagged = (sum(map(bool, side)) for side in (members, undecided))
    ratios = {
        tag: np.log((on_members[tag] * (tagged + 1) / (count + 1) + SMOOTHING) / (tagged_members + SMOOTHING))
        for tag, count in on_undecided.items()
    }
    return np.array([sum(ratios[tag] for tag in tags) for tags in undecided], np.float32)
