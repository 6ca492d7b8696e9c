"""Each space's fitted part in the array store: its reduction, its map, and where every object lies."""

from dataclasses import fields
from secrets import token_hex
from typing import Any, cast

import numpy as np

from picsom.arrays import Bools, Ints
from picsom.relevance.index import Index, Kind, Role, Space, SpaceKey
from picsom.relevance.postings import Listing, Postings
from picsom.relevance.reduction import Reduction
from picsom.som import TreeSom
from picsom.storage.array_store import ArrayStore, DamagedError, SpaceEntry
from picsom.storage.image_rows import ImageRows

UNLISTED_ROWS = 5_000
"""So many new rows are listed in memory on opening, so that adding one does not rewrite the listing."""


def keys(store: ArrayStore) -> list[SpaceKey]:
    parts = (name.rpartition("-") for name in store.manifest.spaces)
    return [SpaceKey(descriptor, cast(Kind, kind)) for descriptor, _, kind in parts]


def remove(store: ArrayStore, key: SpaceKey) -> None:
    if old := store.manifest.spaces.pop(str(key), None):
        store.drop(old.folder)
        store.drop(old.listing)


def begin(
    store: ArrayStore, key: SpaceKey, reduction: Reduction, som: TreeSom, recipe: str, rows: int, role: Role
) -> SpaceEntry:
    """Replace a space by a newly trained one, on which nothing is placed yet."""
    remove(store, key)
    folder = f"{key}.{token_hex(4)}"
    som.save(store.path(f"{folder}/som"))
    store.adopt(f"{folder}/som")
    for field in fields(reduction):
        store.append(f"{folder}/{field.name}", np.asarray(getattr(reduction, field.name))[None])
    entry = SpaceEntry(folder=folder, listing="", recipe=recipe, trained_rows=rows, listed_rows=0, role=role)
    store.manifest.spaces[str(key)] = entry
    return entry


def fitted(store: ArrayStore, key: SpaceKey) -> tuple[Reduction, TreeSom]:
    folder = store.manifest.spaces[str(key)].folder
    names = [field.name for field in fields(Reduction) if store.rows(f"{folder}/{field.name}")]
    arrays = {name: store.read(f"{folder}/{name}")[0] for name in names}
    parts: dict[str, Any] = {name: array if array.ndim else array.item() for name, array in arrays.items()}
    try:
        return Reduction(**parts), TreeSom.load(store.path(f"{folder}/som"))
    except (OSError, ValueError, EOFError) as error:
        raise DamagedError(f"the map of {key} is missing or damaged") from error


def codes(store: ArrayStore, key: SpaceKey, *, scattered: bool = False) -> Ints:
    return store.read(f"{store.manifest.spaces[str(key)].folder}/codes", scattered=scattered)


def placed_rows(store: ArrayStore, key: SpaceKey) -> int:
    return store.rows(f"{store.manifest.spaces[str(key)].folder}/units")


def place(store: ArrayStore, key: SpaceKey, codes: Ints, units: Ints) -> None:
    folder = store.manifest.spaces[str(key)].folder
    store.append(f"{folder}/codes", codes)
    store.append(f"{folder}/units", units)


def _listing(stored: ImageRows, units: Ints, som: TreeSom, first_row: int) -> Listing:
    slots = (units.shape[1] + 1) // 2
    used = np.arange(slots) < stored.columns["leaf_counts"][first_row : len(units), None]
    hashes = stored.columns["hashes"][first_row : len(units)]
    return Listing.of(units[first_row:, :slots], used, hashes, som.grids[-1].size, first_row)


def relist_if_due(store: ArrayStore, key: SpaceKey, stored: ImageRows, som: TreeSom) -> None:
    entry = store.manifest.spaces[str(key)]
    rows = placed_rows(store, key)
    if entry.listing and rows - entry.listed_rows <= UNLISTED_ROWS:
        return
    listing = _listing(stored, store.read(f"{entry.folder}/units"), som, 0)
    store.drop(entry.listing)
    entry.listing, entry.listed_rows = f"{key}-listing.{token_hex(4)}", rows
    store.append(f"{entry.listing}/starts", listing.starts)
    store.append(f"{entry.listing}/objects", listing.objects)


def _space(store: ArrayStore, key: SpaceKey, stored: ImageRows) -> Space:
    entry = store.manifest.spaces[str(key)]
    reduction, som = fitted(store, key)
    reduced, units = codes(store, key, scattered=True), store.read(f"{entry.folder}/units")
    listings = [Listing(store.read(f"{entry.listing}/starts"), store.read(f"{entry.listing}/objects"))]
    if entry.listed_rows < len(units):
        listings.append(_listing(stored, units, som, entry.listed_rows))
    return Space(reduction, som, reduced, units, Postings(tuple(listings), reduced.shape[1]), entry.role)


def read_index(store: ArrayStore, stored: ImageRows, live: Bools) -> Index | None:
    """None until the first maps are trained."""
    if not store.manifest.spaces:
        return None
    spaces = {key: _space(store, key, stored) for key in sorted(keys(store))}
    columns = (stored.columns[name] for name in ("leaf_counts", "merges", "areas", "boxes", "hashes"))
    leaf_counts, merges, areas, boxes, hashes = columns
    return Index(spaces, leaf_counts, merges, areas, boxes, hashes, live)
