"""The Gaussian process's prior mean: a mixture of detectors' responses, in four terms.

They are the query's words, its unwanted words, guessed words, and parts of the relevant images.
"""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.feedback import Feedback, Guess
from picsom.relevance.index import Index
from picsom.relevance.rounds.refined.detectors import Detectors, taught, text_detectors
from picsom.relevance.rounds.refined.feature_batch import FeatureBatch
from picsom.relevance.rounds.refined.guessing import guess_words
from picsom.relevance.rounds.refined.hypotheses import MarginalLikelihood, Mixture, part_hypotheses
from picsom.relevance.rounds.refined.training_set import TrainingSet

TERMS = ("words", "unwanted", "guesses", "parts")
UNWANTED_FROM = 0.5
"""In standard deviations. An image gains nothing by being less like an unwanted phrase than this."""


@dataclass(frozen=True)
class PriorMean:
    detectors: Detectors | None
    mixture: Floats
    """(detectors, terms)"""
    on_marks: Floats
    """(marks, terms): as ``terms`` would give for the training set."""
    guesses: tuple[Guess, ...]

    @classmethod
    def fit(cls, index: Index, feedback: Feedback, training_set: TrainingSet) -> "PriorMean":
        marked, background = training_set.marked, training_set.background
        terms: dict[str, Mixture] = {}
        guesses: tuple[Guess, ...] = ()
        understands_text = any(index.spaces[key].role == "text" for key in marked.vectors)
        if understands_text and feedback.words is not None:
            wanted = taught(
                index, text_detectors(index, np.atleast_2d(feedback.words), background), background
            )
            terms["words"] = Mixture(wanted, np.full(len(wanted), len(wanted) ** -0.5), wanted(marked))
        if understands_text and feedback.unwanted is not None:
            unwanted = text_detectors(index, feedback.unwanted, background)
            terms["unwanted"] = Mixture(unwanted, np.ones(len(unwanted)), unwanted(marked))
        if training_set.labels.any():
            likelihood = MarginalLikelihood.of(training_set)
            leading = {key: one[training_set.labels, 0] for key, one in marked.vectors.items()}
            if any(key.kind == "segments" for key in marked.vectors):
                parts, leading = part_hypotheses(index, training_set, likelihood)
                # One whole image of the library says nothing of its parts. An upload may be a close-up.
                if len(marked) > 1 or feedback.regions:
                    terms["parts"] = parts
            if understands_text and feedback.vocabularies and feedback.words is None:
                terms["guesses"], guesses = guess_words(
                    index, feedback.vocabularies, training_set, likelihood, leading
                )
        if not terms:
            return cls(None, np.zeros((0, len(TERMS))), np.zeros((len(marked), len(TERMS)), np.float32), ())
        mixture = np.vstack(
            [np.outer(term.weights, np.equal(TERMS, name)) for name, term in terms.items()], dtype=np.float32
        )
        on_marks = _mixed(np.hstack([term.on_marks for term in terms.values()]), mixture)
        return cls(Detectors.joined([term.detectors for term in terms.values()]), mixture, on_marks, guesses)

    def terms(self, batch: FeatureBatch) -> Floats:
        """(images, terms)"""
        if self.detectors is None:
            return np.zeros((len(batch), len(TERMS)), np.float32)
        return _mixed(self.detectors(batch), self.mixture)

    def linear(self, amplitudes: Floats) -> Detectors | None:
        """The one detector whose weights are the mixture of all the others'."""
        if self.detectors is None:
            return None
        shares = self.mixture @ amplitudes[:, None]
        return Detectors.of({key: weights @ shares for key, weights in self.detectors.weights.items()})


def _mixed(responses: Floats, mixture: Floats) -> Floats:
    unwanted = mixture[:, TERMS.index("unwanted")] > 0
    return np.where(unwanted, (responses - UNWANTED_FROM).clip(0), responses) @ mixture
