"""Bring a descriptor's vectors into the form that maps and learners work in."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from picsom.arrays import Floats, Ints

FIT_CHUNK = 4096
"""Vectors that are held in float64 at a time."""
SPREADS_IN_RANGE = {8: 5.0, 4: 3.5}
"""How many standard deviations the codes of so many bits reach to each side."""


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors)).clip(1e-9)[..., None]


def _largest_code(bits: int) -> int:
    return (1 << bits - 1) - 1


@dataclass(frozen=True)
class Recipe:
    dimensions: int = 64
    whitening: float = 0.0
    """Each principal component is divided by its variance to this power: 0 keeps distances, 0.5 whitens."""
    unit_length: bool = False
    """For descriptors that are compared by their cosine."""
    bits: Literal[4, 8] = field(default=8, repr=False)
    """For each stored number. Twice the dimensions in 4 bits keep more of what words look for."""

    def __str__(self) -> str:
        return repr(self) + ("" if self.bits == 8 else f" bits={self.bits}")


@dataclass(frozen=True)
class Reduction:
    """Centre, project on the principal components and scale, so that a typical vector has length one."""

    mean: Floats
    basis: Floats
    """(descriptor's dimensions, reduced dimensions)"""
    steps: Floats
    """The value of one step of a code in each reduced dimension."""
    unit_length: bool
    bits: int = 8

    @classmethod
    def fit(cls, sample: Floats, recipe: Recipe) -> "Reduction":
        mean = sample.mean(0, dtype=np.float64)
        parts = (sample[start : start + FIT_CHUNK] - mean for start in range(0, len(sample), FIT_CHUNK))
        variances, axes = np.linalg.eigh(sum(part.T @ part for part in parts) / len(sample))
        variances, axes = variances[::-1].clip(0), axes[:, ::-1]
        # A small sample says little about its weak directions; later images may lie along them.
        variances = variances + max(variances.sum(), 1e-9) / max(len(sample), 100) / len(variances) * 10
        variances, axes = variances[: recipe.dimensions], axes[:, : recipe.dimensions]
        gains = variances**-recipe.whitening
        gains /= np.sqrt((variances * gains**2).sum())
        spreads = np.sqrt(variances) * gains
        steps = SPREADS_IN_RANGE[recipe.bits] * spreads.clip(spreads.mean()) / _largest_code(recipe.bits)
        mean, basis, steps = (array.astype(np.float32) for array in (mean, axes * gains, steps))
        return cls(mean, basis, steps, recipe.unit_length, recipe.bits)

    def apply(self, vectors: Floats) -> Floats:
        return self.rescale((vectors - self.mean) @ self.basis)

    def rescale(self, reduced: Floats) -> Floats:
        """Bring a mean of reduced vectors back to unit length, if the space's vectors have it."""
        return unit(reduced) if self.unit_length else reduced

    def restore(self, reduced: Floats) -> Floats:
        """The vectors that lie in the kept components and reduce to these."""
        return np.tensordot(reduced, (self.basis / (self.basis**2).sum(0)).T, 1) + self.mean

    def direction(self, vector: Floats) -> Floats:
        """The unit direction along which reduced vectors' products with an unreduced ``vector`` grow."""
        return unit(vector @ self.basis / (self.basis**2).sum(0))

    def encode(self, reduced: Floats) -> Ints:
        """As int8. With 4 bits, a byte's low half is from the first half of the dimensions."""
        largest = _largest_code(self.bits)
        codes = np.rint(reduced / self.steps).clip(-largest, largest).astype(np.int8)
        if self.bits == 8:
            return codes
        low, high = np.split(codes, 2, axis=-1)
        return low & 15 | high * 16

    def decode(self, codes: Ints) -> Floats:
        if self.bits == 4:
            codes = np.concatenate([codes * 16, codes], axis=-1) >> 4
        return codes * self.steps
