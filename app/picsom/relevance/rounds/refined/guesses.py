"""Choose a query's aspects, and how much to trust each before the marks have spoken."""

from dataclasses import replace

import numpy as np

from picsom.arrays import Floats
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.aspects import Aspect, Match, Parts, Scene, Subject, Whole, subjectness
from picsom.relevance.rounds.refined.lesson import Lesson

TRUST = {Whole: (0.4, 0.1), Scene: (0.1, 0.02), Subject: (0.35, 0.06), Parts: (0.15, 0.07), Match: (0, 0.75)}
"""When the examples are whole pictures, and when they are very small parts of pictures."""
ANCHORS = 64
BORDER = 5
"""In 255ths of the picture."""
CENTRING = 0.5
"""The share of the usual match that is taken off every match."""


def aspects_for(index: Index, lesson: Lesson) -> tuple[list[Aspect], Floats]:
    aspects: list[Aspect] = []
    for key in lesson.marked.vectors:
        aspects += [Whole(key)] if key.kind == "images" else _segment_aspects(index, key, lesson)
    kinds = [type(aspect) for aspect in aspects]
    size = lesson.marked.areas[lesson.pointed, 0].mean() if len(lesson.pointed) else 1
    trust = np.array([np.dot(TRUST[kind], [size, 1 - size]) / kinds.count(kind) for kind in kinds])
    return aspects, (trust / trust.sum()).astype(np.float32)


def _segment_aspects(index: Index, key: SpaceKey, lesson: Lesson) -> list[Aspect]:
    unit_length, direction = index.spaces[key].reduction.unit_length, _subject_direction(index, key, lesson)
    aspects: list[Aspect] = [Scene(key, unit_length), Subject(key, unit_length, direction)]
    if lesson.labels.any():
        aspects.append(_parts(key, lesson, direction))
    if len(lesson.pointed):
        targets = lesson.marked.vectors[key][lesson.pointed, 0]
        match = Match(key, unit_length, targets, np.zeros_like(targets[0]))
        aspects.append(replace(match, usual=CENTRING * match.traits(lesson.background).mean(0)))
    return aspects


def _subject_direction(index: Index, key: SpaceKey, lesson: Lesson) -> Floats:
    """The direction, in standard deviations, of the leaves that keep clear of their picture's borders.

    Photographers frame their subject, while its surroundings run out of the frame. The look is
    learnt by ridge regression on the library itself, so a subject at an edge is recognised too.
    """
    used, boxes = lesson.background.areas > 0, index.boxes[lesson.background_rows]
    leaves = lesson.background.vectors[key][used]
    clear = (boxes[..., :2] > BORDER).sum(-1) + (boxes[..., 2:] < 255 - BORDER).sum(-1)
    clear = clear[used].astype(np.float32)
    scatter = leaves.T @ leaves
    scatter[np.diag_indices_from(scatter)] += 0.05 * scatter.diagonal().mean() + 1e-6
    direction = np.linalg.solve(scatter, leaves.T @ (clear - clear.mean()))
    return direction / (leaves @ direction).std().clip(1e-6)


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
