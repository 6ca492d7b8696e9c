"""Choose a query's aspects, and how much to trust each before the marks have spoken."""

from dataclasses import replace

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.evidence import WORDS
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.aspects import Aspect, Match, Parts, Scene, Subject, Whole
from picsom.relevance.rounds.refined.lesson import Lesson
from picsom.relevance.rounds.refined.subjects import subject_direction, subjectness

TRUST = {
    Whole: (0.46, 0.1),
    Scene: (0.05, 0.02),
    Subject: (0.32, 0.06),
    Parts: (0.17, 0.07),
    Match: (0, 0.75),
}
"""When the examples are whole pictures, and when they are very small parts of pictures."""
WORDS_TRUST = 3
"""SigLIP is the larger network, and knows what things are called: its space counts so many times another."""
ANCHORS = 64
CENTRING = 0.5
"""The share of the usual match that is taken off every match."""


def aspects_for(index: Index, lesson: Lesson) -> tuple[list[Aspect], Floats]:
    aspects: list[Aspect] = []
    for key in lesson.marked.vectors:
        aspects += [Whole(key)] if key.kind == "images" else _segment_aspects(index, key, lesson)
    kinds = [type(aspect) for aspect in aspects]
    size = lesson.marked.areas[lesson.pointed, 0].mean() if len(lesson.pointed) else 1
    trust = np.array([np.dot(TRUST[kind], [size, 1 - size]) / kinds.count(kind) for kind in kinds])
    trust[[aspect.key == WORDS for aspect in aspects]] *= WORDS_TRUST
    # Parts tell only when there are several relevant pictures to share them.
    trust[[kind is Parts for kind in kinds]] *= 1 - 0.8 / max(lesson.labels.sum(), 1)
    return aspects, (trust / trust.sum()).astype(np.float32)


def _segment_aspects(index: Index, key: SpaceKey, lesson: Lesson) -> list[Aspect]:
    unit_length, direction = index.spaces[key].reduction.unit_length, subject_direction(index, key)
    aspects: list[Aspect] = [Scene(key, unit_length), Subject(key, unit_length, direction)]
    if lesson.labels.any():
        aspects.append(_parts(key, lesson, direction))
    if len(lesson.pointed):
        targets = lesson.marked.vectors[key][lesson.pointed, 0]
        match = Match(key, unit_length, targets, np.zeros_like(targets[0]))
        aspects.append(replace(match, usual=CENTRING * match.traits(lesson.background).mean(0)))
    return aspects


def _parts(key: SpaceKey, lesson: Lesson, direction: Floats) -> Parts:
    leaves = lesson.marked.vectors[key][lesson.labels]
    claims = subjectness(leaves, direction) * (lesson.marked.areas[lesson.labels] > 0)
    claims = (claims / claims.sum(1, keepdims=True)).ravel()
    # Systematic sampling: every picture gets its share of the anchors, and a strong claim several draws.
    steps = claims.cumsum()
    chosen, draws = np.unique(
        steps.searchsorted((np.arange(ANCHORS) + 0.5) / ANCHORS * steps[-1]), return_counts=True
    )
    anchors = leaves.reshape(len(claims), -1)[chosen]
    usual = Parts.presence(lesson.background.vectors[key], anchors).mean(0)
    return Parts(key, anchors, np.sqrt(draws, dtype=np.float32), usual)
