"""Choose a query's aspects, and how much to trust each before the marks have spoken."""

from dataclasses import replace

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.feedback import WORDS
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.kernels import (
    AnchorKernel,
    ImageKernel,
    Kernel,
    MeanLeafKernel,
    ObjectnessKernel,
    RegionKernel,
)
from picsom.relevance.rounds.refined.objectness import objectness, objectness_direction
from picsom.relevance.rounds.refined.training_set import TrainingSet

PRIOR_WEIGHTS = {
    ImageKernel: (0.46, 0.1),
    MeanLeafKernel: (0.05, 0.02),
    ObjectnessKernel: (0.32, 0.06),
    AnchorKernel: (0.17, 0.07),
    RegionKernel: (0, 0.75),
}
"""When the examples are whole images, and when they are very small parts of images."""
TEXT_SPACE_WEIGHT = 3
"""SigLIP is the larger network, and knows what things are called: its space counts so many times another."""
ANCHORS = 64
CENTRING = 0.5
"""The share of the usual match that is taken off every match."""


def prior_kernels(index: Index, training_set: TrainingSet) -> tuple[list[Kernel], Floats]:
    kernels: list[Kernel] = []
    for key in training_set.marked.vectors:
        kernels += [ImageKernel(key)] if key.kind == "images" else _segment_kernels(index, key, training_set)
    kinds = [type(kernel) for kernel in kernels]
    size = training_set.marked.areas[training_set.pointed, 0].mean() if len(training_set.pointed) else 1
    kernel_weights = np.array(
        [np.dot(PRIOR_WEIGHTS[kind], [size, 1 - size]) / kinds.count(kind) for kind in kinds]
    )
    kernel_weights[[kernel.key == WORDS for kernel in kernels]] *= TEXT_SPACE_WEIGHT
    # Parts tell only when there are several relevant images to share them.
    kernel_weights[[kind is AnchorKernel for kind in kinds]] *= 1 - 0.8 / max(training_set.labels.sum(), 1)
    return kernels, (kernel_weights / kernel_weights.sum()).astype(np.float32)


def _segment_kernels(index: Index, key: SpaceKey, training_set: TrainingSet) -> list[Kernel]:
    unit_length, direction = index.spaces[key].reduction.unit_length, objectness_direction(index, key)
    kernels: list[Kernel] = [MeanLeafKernel(key, unit_length), ObjectnessKernel(key, unit_length, direction)]
    if training_set.labels.any():
        kernels.append(_anchor_kernel(key, training_set, direction))
    if len(training_set.pointed):
        targets = training_set.marked.vectors[key][training_set.pointed, 0]
        match = RegionKernel(key, unit_length, targets, np.zeros_like(targets[0]))
        kernels.append(replace(match, usual=CENTRING * match.features(training_set.background).mean(0)))
    return kernels


def _anchor_kernel(key: SpaceKey, training_set: TrainingSet, direction: Floats) -> AnchorKernel:
    leaves = training_set.marked.vectors[key][training_set.labels]
    claims = objectness(leaves, direction) * (training_set.marked.areas[training_set.labels] > 0)
    claims = (claims / claims.sum(1, keepdims=True)).ravel()
    # Systematic sampling: every image gets its share of the anchors, and a strong claim several draws.
    steps = claims.cumsum()
    chosen, draws = np.unique(
        steps.searchsorted((np.arange(ANCHORS) + 0.5) / ANCHORS * steps[-1]), return_counts=True
    )
    anchors = leaves.reshape(len(claims), -1)[chosen]
    usual = AnchorKernel.presence(training_set.background.vectors[key], anchors).mean(0)
    return AnchorKernel(key, anchors, np.sqrt(draws, dtype=np.float32), usual)
