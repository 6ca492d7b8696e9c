"""Images as the refined method sees them: the parts of each, as vectors for linear models."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.borders import border_contact
from picsom.relevance.index import Index

AFFINITY_SHARPNESS = 8
FOURIER_FEATURES = 96


@dataclass(frozen=True)
class Parts:
    """The leaves of some images, or the superpixels of one. Unused slots are zero."""

    vectors: Floats
    """(images, parts, features): a unit vector, then a one for the intercept."""
    areas: Floats
    """(images, parts): shares of the image."""
    contact: Floats
    """(images, parts): shares of the image's border."""
    coordinates: Floats | None = None
    """(images, parts, n): what sets parts apart besides their vectors, such as colour and place."""

    @classmethod
    def of(cls, units: Floats, areas: Floats, contact: Floats, coordinates: Floats | None = None) -> "Parts":
        vectors = np.empty((*areas.shape, units.shape[2] + 1), np.float32)
        vectors[..., :-1], vectors[..., -1] = units, 1
        vectors[areas == 0] = 0
        return cls(vectors, areas, contact, coordinates)

    @classmethod
    def stored(cls, index: Index, rows: Ints) -> "Parts":
        """The leaves: by the segmenting network's vectors, or without one by all descriptors."""
        if key := index.segmenting:
            units = index.spaces[key].vectors(rows)
        else:
            spaces = [space for space in index.spaces_of("segments").values() if space.role != "text"]
            units = _random_fourier_features(np.concatenate([space.vectors(rows) for space in spaces], 2))
        # The area of a single pixel can round to zero in float16.
        areas = index.areas[rows, : index.leaves].astype(np.float32).clip(1e-6)
        return cls.of(units, areas * index.is_leaf(rows), border_contact(index, rows))

    def __getitem__(self, images: Bools | slice) -> "Parts":
        return Parts(self.vectors[images], self.areas[images], self.contact[images])

    @cached_property
    def weights(self) -> Floats:
        """area^¼: what each part counts for in learning, so that small things have a say."""
        return np.sqrt(np.sqrt(self.areas))

    @cached_property
    def means(self) -> Floats:
        """(images, features)"""
        return (self.weights[:, None] @ self.vectors)[:, 0] / self.weights.sum(1, keepdims=True)

    @cached_property
    def border(self) -> Floats:
        """(images, 1, parts), from 0 to 1: how far parts like this one lie along the border."""
        return self.smooth((self.contact / np.sqrt(self.areas.clip(1e-6))).clip(max=1)[:, None])

    def scores(self, directions: Floats) -> Floats:
        """(images, n, parts), from (images, n, features)."""
        return directions @ self.vectors.transpose(0, 2, 1)

    def smooth(self, values: Floats) -> Floats:
        """Average (images, n, parts) over the parts that look alike within each image."""
        return values @ self._affinity

    @cached_property
    def _affinity(self) -> Floats:
        """Aᵢⱼ ∝ √areaᵢ · exp(−‖pᵢ − pⱼ‖²), where p is the scaled vector and then the coordinates."""
        points = self.vectors * np.float32(np.sqrt(AFFINITY_SHARPNESS / 2))
        if self.coordinates is not None:
            points = np.concatenate([points, self.coordinates], axis=2, dtype=np.float32)
        lengths = np.einsum("ipf,ipf->ip", points, points)
        exponents = 2 * points @ points.transpose(0, 2, 1)
        exponents -= lengths[:, None]
        exponents -= lengths[:, :, None]
        # The floor keeps slow denormal numbers away.
        affinity = np.exp(exponents.clip(-30, out=exponents), out=exponents)
        affinity *= np.sqrt(self.areas)[:, :, None]
        affinity *= ((self.areas > 0) / affinity.sum(1))[:, None]
        return affinity


def _random_fourier_features(vectors: Floats) -> Floats:
    """A linear model on these can pick out a cluster, such as one colour."""
    phases = vectors @ _frequencies(vectors.shape[2])
    return np.concatenate([np.cos(phases), np.sin(phases)], axis=2) / np.float32(np.sqrt(FOURIER_FEATURES))


@cache
def _frequencies(dimensions: int) -> Floats:
    return np.random.default_rng(0).normal(size=(dimensions, FOURIER_FEATURES)).astype(np.float32)
