"""Guess the word. Most searches are for something that has a name, and a name generalises from few marks."""

from collections.abc import Sequence
from threading import Condition

import numpy as np
from cachetools import LRUCache, cached
from scipy.special import softmax

from picsom.arrays import Floats
from picsom.relevance.feedback import Guess
from picsom.relevance.index import Index, Space, SpaceKey
from picsom.relevance.rounds.refined.detectors import text_detectors
from picsom.relevance.rounds.refined.hypotheses import MarginalLikelihood, Mixture, likeliest
from picsom.relevance.rounds.refined.training_set import TrainingSet
from picsom.relevance.sampling import spread
from picsom.relevance.vocabulary import Vocabulary

PROBES = 32
SHORTLIST = 48
"""Of each vocabulary."""
LOGIT_SCALE = 100.0
"""From a cosine to a logit; about the one that the network was trained with."""
UNITS_FOR_PRIOR = 2048
EVEN_SHARE = 0.02
"""Of a word's prior, so that a thing too rare to have a unit can still be guessed."""
KEPT_WORDS = 16
LEAST_OFFERED, MOST_OFFERED = 0.2, 3


def guess_words(
    index: Index,
    vocabularies: Sequence[Vocabulary],
    training_set: TrainingSet,
    likelihood: MarginalLikelihood,
    leading: dict[SpaceKey, Floats],
) -> tuple[Mixture, tuple[Guess, ...]]:
    """``leading`` are the parts or images most likely to be meant. All vocabularies are equally likely."""
    key = next(key for key in leading if index.spaces[key].role == "text")
    space = index.spaces[key]
    probes = space.reduction.restore(leading[key][:PROBES])
    votes = 1 / np.arange(4, len(probes) + 4, dtype=np.float32)
    words, texts, priors = [], [], []
    for vocabulary in vocabularies:
        shortlist = np.argsort(-votes @ _naming(vocabulary, probes))[:SHORTLIST]
        words += [vocabulary.words[place] for place in shortlist]
        texts.append(vocabulary.coordinates[shortlist] @ vocabulary.basis - vocabulary.centre)
        priors.append(_word_prior(vocabulary, space)[shortlist])

    detectors = text_detectors(index, np.vstack(texts), training_set.background)
    on_marks = detectors(training_set.marked)
    log_posterior = np.log(np.concatenate(priors)) + likelihood.log(on_marks[likelihood.places])
    best, weights = likeliest(log_posterior, KEPT_WORDS)
    shares: dict[str, float] = {}
    for place, weight in zip(best, weights.tolist(), strict=True):
        word = next((known for known in shares if known.casefold() == words[place].casefold()), words[place])
        shares[word] = shares.get(word, 0) + weight
    offered = tuple(Guess(word, min(share, 1)) for word, share in shares.items() if share >= LEAST_OFFERED)
    return Mixture(detectors[best], weights, on_marks[:, best]), offered[:MOST_OFFERED]


def _naming(vocabulary: Vocabulary, vectors: Floats) -> Floats:
    """(vectors, words): zero-shot classification of the network's own image vectors."""
    return softmax(LOGIT_SCALE * vectors @ vocabulary.basis.T @ vocabulary.coordinates.T, axis=1)


# Each published state has new Space objects, while a map changes only when its reduction does.
@cached(LRUCache(4), key=lambda words, space: (words, space.reduction.mean.tobytes()), condition=Condition())
def _word_prior(vocabulary: Vocabulary, space: Space) -> Floats:
    """How often each word names a unit of the map: people look for what their library holds."""
    codebook = space.som.codebooks[:3][-1]
    units = space.reduction.restore(space.reduction.rescale(codebook[spread(len(codebook), UNITS_FOR_PRIOR)]))
    counts = np.sum([_naming(vocabulary, some).sum(0) for some in np.array_split(units, 16)], axis=0)
    return (1 - EVEN_SHARE) * counts / len(units) + EVEN_SHARE / len(vocabulary.words)
