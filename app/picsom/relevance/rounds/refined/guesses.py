"""Choose a query's aspects, and how much to trust each before the marks have spoken."""

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.refined.aspects import Aspect, Blend, Match, Parts, Whole, closeness
from picsom.relevance.rounds.refined.lesson import Lesson

ANCHORS = 192
NONRELEVANT_ANCHOR = 0.5
TRUST = {Whole: (0.35, 0.1), Blend: (0.3, 0.05), Parts: (0.35, 0.1), Match: (0.0, 0.75)}
"""When the examples are whole pictures, and when they are very small parts of pictures."""
BORDER = 5
"""In 255ths of the picture."""


def aspects_for(index: Index, lesson: Lesson) -> tuple[list[Aspect], Floats]:
    aspects: list[Aspect] = []
    for key in lesson.marked.vectors:
        if key.kind == "images":
            aspects.append(Whole(key))
            continue
        aspects += [Blend(key, index.spaces[key].reduction.unit_length), _parts(index, key, lesson)]
        if len(lesson.pointed):
            aspects.append(_match(index, key, lesson))
    kinds = [type(aspect) for aspect in aspects]
    size = lesson.marked.areas[lesson.pointed, 0].mean() if len(lesson.pointed) else 1
    trust = np.array(
        [np.dot(TRUST[kind], [size, 1 - size]) / kinds.count(kind) for kind in kinds], np.float32
    )
    return aspects, trust / trust.sum()


def _parts(index: Index, key: SpaceKey, lesson: Lesson) -> Parts:
    background = lesson.background.vectors[key]
    places, slots = np.nonzero(lesson.marked.areas)
    leaves = lesson.marked.vectors[key][places, slots]
    subject = _subjectness(
        leaves, background, lesson.background.areas > 0, index.boxes[lesson.background_rows]
    )
    claims = subject * np.where(lesson.labels[places], 1, NONRELEVANT_ANCHOR)
    # A weighted draw without replacement (Efraimidis and Spirakis).
    chosen = np.argsort(np.random.default_rng(0).exponential(size=len(claims)) / claims)[:ANCHORS]
    anchors = leaves[chosen]
    return Parts(key, anchors, subject[chosen], Parts.presence(background, anchors).mean(0))


def _subjectness(leaves: Floats, background: Floats, used: Bools, boxes: Ints) -> Floats:
    """From 0 to 1: how much each leaf looks like those that keep clear of their picture's borders.

    Photographers frame their subject, while its surroundings run out of the frame. The look is
    learnt by ridge regression on the library itself, so a subject at an edge is recognised too.
    """
    known = background[used]
    clear = (boxes[..., :2] > BORDER).sum(-1) + (boxes[..., 2:] < 255 - BORDER).sum(-1)
    clear = clear[used].astype(np.float32)
    scatter = known.T @ known
    scatter[np.diag_indices_from(scatter)] += 0.05 * scatter.diagonal().mean() + 1e-6
    direction = np.linalg.solve(scatter, known.T @ (clear - clear.mean()))
    spreads = leaves @ direction / (known @ direction).std().clip(1e-6)
    return 1 / (1 + np.exp(-2 * (spreads - 0.5).clip(-10, 10)))


def _match(index: Index, key: SpaceKey, lesson: Lesson) -> Match:
    """The regions pointed at, each moved towards the leaves that match it in the relevant pictures."""
    targets = lesson.marked.vectors[key][lesson.pointed, 0]
    matched = Match(key, targets).traits(lesson.marked)[lesson.labels]
    owners = closeness(matched, targets).argmax(1) == np.arange(len(targets))[:, None]
    moved = (targets + owners.astype(np.float32) @ matched) / (
        1 + owners.sum(1, keepdims=True, dtype=np.float32)
    )
    return Match(key, index.spaces[key].reduction.rescale(moved))
