"""Browse the library on its maps."""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Ints
from picsom.errors import InputError, LimitError, NotFoundError
from picsom.library.browsing.images import EVERYTHING
from picsom.library.context import LibraryContext
from picsom.library.listing import Page
from picsom.library.queries.queries import Queries
from picsom.library.view import View
from picsom.relevance.feedback import Feedback
from picsom.relevance.focusing.focus import rest_of_library
from picsom.relevance.index import Index, Kind, SpaceKey
from picsom.relevance.rounds import feedback_surface, unit_labels
from picsom.relevance.sampling import sample
from picsom.storage import images, keywords
from picsom.storage.images import Filter

Window = tuple[int, int, int, int]
"""Left, top, right and bottom, in units; the last two are outside it."""

MOST_CELLS = 4096
HEAT_SAMPLE = 5000


@dataclass(frozen=True)
class MapInfo:
    space: str
    title: str
    kind: Kind
    sides: list[int]
    """Units along one side of each level, the top one first."""
    toroidal: bool


@dataclass(frozen=True)
class Placed:
    image: str
    node: int | None
    """None on a map of images."""
    width: int
    height: int


@dataclass(frozen=True)
class Cell:
    x: int
    y: int
    count: int
    label: Placed


class Maps:
    def __init__(self, context: LibraryContext, queries: Queries) -> None:
        self._context = context
        self._queries = queries

    def listing(self) -> list[MapInfo]:
        index, pairs = self._context.view().index, self._context.profile().pairs
        return [
            MapInfo(
                str(key),
                pairs[key.descriptor].descriptor.title,
                key.kind,
                [grid.side for grid in space.som.grids],
                space.som.toroidal,
            )
            for key, space in (index.spaces.items() if index else ())
        ]

    def cells(
        self, space: str, level: int, window: Window | None = None, narrow: Filter = EVERYTHING
    ) -> list[Cell]:
        """The occupied units of a level, 0 being the top, each with the object that stands for it."""
        view = self._context.view()
        index = view.ready_index
        key = space_key(index, space, level)
        side = index.spaces[key].som.grids[level].side
        left, top, right, bottom = (min(max(edge, 0), side) for edge in window or (0, 0, side, side))
        units = (np.arange(top, bottom)[:, None] * side + np.arange(left, right)).ravel()
        if len(units) > MOST_CELLS:
            raise LimitError(f"A window of {len(units):,} units is over the limit of {MOST_CELLS:,}.")
        if not len(units) or not (allowed := self._allowed(view, narrow)).any():
            return []
        rows, slots = unit_labels(index, key, level, units, allowed)
        units, rows, slots = units[rows >= 0], rows[rows >= 0], slots[rows >= 0]
        counts = view.cache.get(
            ("counts", key, id(allowed)), lambda: (_unit_counts(index, key, allowed), allowed)
        )[0]
        counts = counts[index.spaces[key].som.descendants(units, level)].sum(1)
        labels = self._placed(view, key, rows, slots)
        return [
            Cell(unit % side, unit // side, count, label)
            for unit, count, label in zip(units.tolist(), counts.tolist(), labels, strict=True)
        ]

    def members(
        self,
        space: str,
        level: int,
        x: int,
        y: int,
        narrow: Filter = EVERYTHING,
        limit: int = 100,
        offset: int = 0,
    ) -> Page[Placed]:
        """What lies under one unit, each image once."""
        view = self._context.view()
        key = space_key(view.ready_index, space, level)
        som, postings = view.ready_index.spaces[key].som, view.ready_index.spaces[key].postings
        side = som.grids[level].side
        if not (0 <= x < side and 0 <= y < side):
            raise NotFoundError(f"There is no unit ({x}, {y}) on a level of {side}×{side}.")
        rows, slots, _ = postings.members(som.descendants(np.array([y * side + x]), level).ravel())
        kept = self._allowed(view, narrow)[rows]
        rows, slots = rows[kept], slots[kept]
        # No image has more objects than slots, so this many hold the page; sorting them all is slow.
        enough = (offset + limit) * postings.slots
        page = np.sort(np.unique(rows[:enough], return_index=True)[1])[offset:][:limit]
        among = np.zeros(len(view.live), bool)
        among[rows] = True
        return Page(int(np.count_nonzero(among)), self._placed(view, key, rows[page], slots[page]))

    def heat(
        self, space: str, level: int, *, query: str | None = None, keyword: str | None = None
    ) -> list[list[float]]:
        """The surface of a query or a keyword, row by row, scaled to lie between −1 and 1."""
        view = self._context.view()
        key = space_key(view.ready_index, space, level)
        if query is not None and keyword is None:
            feedback = self._queries.feedback(view, query)
        elif keyword is not None and query is None:
            with self._context.catalogue.reading() as db:
                having = Filter(keywords=(keywords.find(db, keyword).name,))
                rows = np.flatnonzero(view.allowed(db, having))
            sides = rows, rest_of_library(view.ready_index, rows)
            relevant, nonrelevant = (sample(view.ready_index, side, HEAT_SAMPLE) for side in sides)
            feedback = Feedback(relevant, nonrelevant)
        else:
            raise InputError("A heat layer shows either a query or a keyword.")
        surface = feedback_surface(view.ready_index, feedback, key, level).astype(np.float64)
        return (surface / (np.abs(surface).max() or 1)).round(3).tolist()

    def _allowed(self, view: View, narrow: Filter) -> Bools:
        with self._context.catalogue.reading() as db:
            return view.allowed(db, narrow)

    def _placed(self, view: View, key: SpaceKey, rows: Ints, slots: Ints) -> list[Placed]:
        numbers = view.numbers[rows].tolist()
        with self._context.catalogue.reading() as db:
            records = images.records(db, numbers)
        return [
            Placed(
                records[number].id,
                slot if key.kind == "segments" else None,
                records[number].width,
                records[number].height,
            )
            for number, slot in zip(numbers, slots.tolist(), strict=True)
        ]


def space_key(index: Index, space: str, level: int = 0) -> SpaceKey:
    """The key of a space that has this name and this level."""
    keys = {str(key): key for key in index.spaces}
    if space not in keys:
        raise NotFoundError(f"There is no space {space!r}. This library has {', '.join(keys)}.")
    if not 0 <= level < (depth := index.spaces[keys[space]].som.depth):
        raise NotFoundError(f"There is no level {level}: the map of {space} has 0 to {depth - 1}.")
    return keys[space]


def _unit_counts(index: Index, key: SpaceKey, allowed: Bools) -> Ints:
    """Allowed objects on each bottom-level unit, counted from whichever side of the filter is smaller."""
    space = index.spaces[key]
    size = space.som.grids[-1].size
    mostly = 2 * np.count_nonzero(allowed) > len(allowed)
    rows = np.flatnonzero(~allowed if mostly else allowed)
    used = index.is_object(key, rows)
    counts = np.bincount(space.units_of(rows)[:, : used.shape[1]][used], minlength=size)
    return space.postings.counts(np.arange(size)) - counts if mostly else counts
