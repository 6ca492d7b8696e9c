"""Images as the refined method sees them: the parts of each, as vectors for linear models."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.index import Index, SpaceKey

AFFINITY_SHARPNESS = 8
FOURIER_FEATURES = 96
FREQUENCY_DEVIATION = 1.0


@dataclass(frozen=True)
class Parts:
    vectors: Floats
    """(images, parts, features): a unit vector, then a one for the intercept. Zero in unused slots."""
    areas: Floats
    """(images, parts): shares of the image. Zero in unused slots."""
    distances: Floats | float = 0.0
    """(images, parts, parts): how far apart the parts are in ways that the vectors do not tell."""

    @classmethod
    def of(cls, units: Floats, areas: Floats, distances: Floats | float = 0.0) -> "Parts":
        vectors = np.empty((*areas.shape, units.shape[2] + 1), np.float32)
        vectors[..., :-1], vectors[..., -1] = units, 1
        vectors[areas == 0] = 0
        return cls(vectors, areas, distances)

    @classmethod
    def stored(cls, index: Index, rows: Ints) -> "Parts":
        """The leaves: by the network's vectors where there are any, or else by all descriptors."""
        if key := network_space(index):
            units = index.spaces[key].vectors(rows)
        else:
            units = _random_fourier_features(
                np.concatenate([s.vectors(rows) for s in index.spaces_of("segments").values()], 2)
            )
        # The area of a single pixel can round to zero in float16.
        areas = index.areas[rows, : index.leaves].astype(np.float32).clip(1e-6)
        return cls.of(units, areas * index.is_leaf(rows))

    @cached_property
    def weights(self) -> Floats:
        """What each part counts for in learning: little more for a large one, so small things have a say."""
        return np.sqrt(np.sqrt(self.areas))

    def scores(self, directions: Floats) -> Floats:
        """(images, n, parts), from (images, n, features)."""
        return directions @ self.vectors.transpose(0, 2, 1)

    def smooth(self, values: Floats) -> Floats:
        """Average (images, n, parts) over the parts that look alike within each image."""
        return values @ self._affinity

    @cached_property
    def _affinity(self) -> Floats:
        # With the intercept, a product is the cosine plus one. The floor keeps slow denormal numbers away.
        likeness = (AFFINITY_SHARPNESS * (self.scores(self.vectors) - 2) - self.distances).clip(-30)
        affinity = np.exp(likeness) * (self.areas**0.75)[:, :, None]
        return affinity * ((self.areas > 0) / affinity.sum(1))[:, None]


def network_space(index: Index) -> SpaceKey | None:
    spaces = index.spaces_of("segments").items()
    return next((key for key, space in spaces if space.reduction.unit_length), None)


def _random_fourier_features(vectors: Floats) -> Floats:
    """Random Fourier features: a linear model on them can pick out a cluster, such as one colour."""
    phases = vectors @ _frequencies(vectors.shape[2])
    return np.concatenate([np.cos(phases), np.sin(phases)], axis=2) / np.float32(np.sqrt(FOURIER_FEATURES))


@cache
def _frequencies(dimensions: int) -> Floats:
    return (
        np.random.default_rng(0)
        .normal(0, FREQUENCY_DEVIATION, (dimensions, FOURIER_FEATURES))
        .astype(np.float32)
    )
