"""The ``picsom`` method: sections 3.1 and 3.2 of Sjöberg, Laaksonen and Viitaniemi.

Where the paper is silent or this departs from it:

- Only each map's bottom level scores, unless the request asks for every level.
- Each map proposes 500 images, and each of those is then scored on all the maps.
- An image's segments are the leaves of its hierarchy.
"""

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.feedback import Feedback, Ranking, Request
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.labels import overview
from picsom.relevance.rounds.surfaces import feedback_surface
from picsom.relevance.rounds.walk import rows_on_best_units

CANDIDATES_PER_MAP = 500


def rank(index: Index, feedback: Feedback, request: Request) -> Ranking:
    if not feedback.names_a_subject:
        return overview(index, request)
    surfaces = {key: _unit_values(index, feedback, key, request) for key in index.spaces_of(request.objects)}
    rows = _candidates(index, surfaces, request)
    values = {key: _object_values(index, key, surface, rows) for key, surface in surfaces.items()}
    scores = np.sum([objects.sum(1) for objects in values.values()], axis=0)
    best = index.best_first(rows, scores)[: request.count]
    values = {key: objects[best] for key, objects in values.items()}
    return Ranking(rows[best], scores[best], _best_nodes(index, rows[best], values), _shares(values))


def _unit_values(index: Index, feedback: Feedback, key: SpaceKey, request: Request) -> Floats:
    """The qualification value of each bottom-level unit."""
    som = index.spaces[key].som
    surface = feedback_surface(index, feedback, key, som.depth - 1)
    for level in range(som.depth - 1) if request.every_level else ():
        above = feedback_surface(index, feedback, key, level)
        scale = len(surface) // len(above)
        surface += above.repeat(scale, 0).repeat(scale, 1)
    return surface.ravel()


def _candidates(index: Index, surfaces: dict[SpaceKey, Floats], request: Request) -> Ints:
    budget = request.candidates or CANDIDATES_PER_MAP * len(surfaces)
    if np.count_nonzero(request.allowed) <= budget:
        return np.flatnonzero(request.allowed)
    each = max(budget // len(surfaces), request.count)
    proposals = [
        rows_on_best_units(index.spaces[key], np.arange(len(surface)), surface, request.allowed, each)
        for key, surface in surfaces.items()
    ]
    return np.unique(np.concatenate(proposals))


def _object_values(index: Index, key: SpaceKey, surface: Floats, rows: Ints) -> Floats:
    """(len(rows), slots): the qualification value of each image, or of each of its leaves."""
    used = index.is_object(key, rows)
    return surface[index.spaces[key].units_of(rows)[:, : used.shape[1]]] * used


def _best_nodes(index: Index, rows: Ints, values: dict[SpaceKey, Floats]) -> Ints:
    leaves = [objects for key, objects in values.items() if key.kind == "segments"]
    if not leaves:
        return index.roots(rows)
    return np.where(index.is_leaf(rows), np.sum(leaves, axis=0), -np.inf).argmax(1)


def _shares(values: dict[SpaceKey, Floats]) -> dict[SpaceKey, float]:
    """How much of the page's positive value each map gave."""
    given = {key: float(objects.sum(1).clip(0).sum()) for key, objects in values.items()}
    total = sum(given.values())
    return {key: part / total if total else 1 / len(given) for key, part in given.items()}
