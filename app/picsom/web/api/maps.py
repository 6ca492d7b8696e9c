"""The library on its maps. Level 0 is the top one."""

from fastapi import APIRouter

from picsom.library import Cell, MapInfo, Page, Placed
from picsom.library.listing import page_of
from picsom.web.api.parameters import DEFAULT_LIMIT, Limit, Narrow, Number, OpenLibrary, Text

router = APIRouter(prefix="/maps", tags=["Maps"])


@router.get("")
def list_maps(library: OpenLibrary, limit: Limit = DEFAULT_LIMIT, offset: Number = 0) -> Page[MapInfo]:
    return page_of(library.maps.listing(), limit, offset)


@router.get("/{space}/{level}/cells")
def get_cells(
    library: OpenLibrary,
    space: str,
    level: Number,
    narrow: Narrow,
    x: Number = 0,
    y: Number = 0,
    side: Number = 16,
) -> list[Cell]:
    """The occupied units in a square whose upper left one is at `x` and `y`."""
    return library.maps.cells(space, level, (x, y, x + side, y + side), narrow)


@router.get("/{space}/{level}/members")
def list_members(
    library: OpenLibrary,
    space: str,
    level: Number,
    x: Number,
    y: Number,
    narrow: Narrow,
    limit: Limit = DEFAULT_LIMIT,
    offset: Number = 0,
) -> Page[Placed]:
    """What lies under one unit."""
    return library.maps.members(space, level, x, y, narrow, limit, offset)


@router.get("/{space}/{level}/heat")
def get_heat(
    library: OpenLibrary, space: str, level: Number, query: Text | None = None, keyword: Text | None = None
) -> list[list[float]]:
    """The surface of a query or a keyword, row by row, between −1 and 1."""
    return library.maps.heat(space, level, query=query, keyword=keyword)
