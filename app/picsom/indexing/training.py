"""Fit each space's reduction and map on a sample, and place every image on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.indexing.objects import Objects
from picsom.indexing.profiles import Profile
from picsom.indexing.progress import Meter, Report
from picsom.indexing.worker_pool import WorkerPool
from picsom.relevance.index import SpaceKey
from picsom.relevance.reduction import Recipe, Reduction
from picsom.settings import Settings
from picsom.som import FAST, PAPER, Schedule, TreeSom, depth_for
from picsom.storage import spaces
from picsom.storage.array_store import ArrayStore
from picsom.storage.catalogue import Catalogue
from picsom.storage.image_rows import ImageRows, row_count, shed_vectors, vector_count
from picsom.storage.snapshot import Snapshot

FIRST_MAPS_AT = 64
GROWTH_WHILE_FILLING, GROWTH_AT_REST = 8.0, 1.1
"""A map is trained again when its space is this many times the size that it was trained at."""
MAP_SAMPLE = 200_000
REDUCTION_SAMPLE = 50_000
ROWS_AT_A_TIME = 512
SHED_FROM = 50_000
"""A library of this size keeps full network vectors only until its maps have been trained with them.
They are larger than all else together."""
FEWEST_ROWS_FOR_DRIFT, LEAST_SHARE_FOR_DRIFT = 32, 0.01
DRIFT_THRESHOLD = 0.5
"""The total variation distance between where old and new images lie on a map's 16 top units."""


@dataclass(frozen=True)
class MapJob:
    sample: Floats
    depth: int
    toroidal: bool
    schedule: Schedule
    threads: int


def _train_map(job: MapJob) -> TreeSom:
    return TreeSom.train(
        job.sample,
        depth=job.depth,
        toroidal=job.toroidal,
        schedule=job.schedule,
        threads=job.threads,
    )


def _chunked(rows: Ints) -> list[Ints]:
    return [rows[start : start + ROWS_AT_A_TIME] for start in range(0, len(rows), ROWS_AT_A_TIME)]


def _fit_reduction(objects: Objects, rows: Ints, recipe: Recipe) -> Reduction:
    """On images or on leaves: composites would count the same pixels again."""
    rows = rows[: REDUCTION_SAMPLE // objects.leaf_slots]
    return Reduction.fit(objects.full(rows)[:, : objects.leaf_slots][objects.is_leaf(rows)], recipe)


class Trainer:
    def __init__(
        self, catalogue: Catalogue, store: ArrayStore, profile: Profile, settings: Settings, pool: WorkerPool
    ) -> None:
        self._catalogue = catalogue
        self._store, self._profile, self._settings, self._pool = store, profile, settings, pool

    def _recipe(self, key: SpaceKey) -> str:
        return f"{self._profile.spaces[key]} {self._settings.schedule} toroidal={self._settings.toroidal}"

    def train_due(self, growth: float | None, report: Report) -> None:
        """Train the maps of spaces that have grown by this factor, and publish. None is for when at rest."""
        keys = self._due(growth or (1.0 if self._has_drift() else GROWTH_AT_REST))
        if keys:
            with self._catalogue.reading() as db:
                rows = np.flatnonzero(Snapshot(self._store, db).live)
            if keys := [key for key in keys if (rows < vector_count(self._store, key)).any()]:
                self._train(keys, rows, report)
                self._store.publish()
        self._store.sweep()

    def train_while_filling(self, done: int, left: int) -> None:
        """Make the first rows searchable early, unless the rest is about to follow."""
        if FIRST_MAPS_AT <= done < left:
            self.train_due(GROWTH_WHILE_FILLING, lambda _: None)
        else:
            self._store.sweep()

    def _objects(self, stored: ImageRows, key: SpaceKey) -> Objects:
        return Objects(self._store, stored, key, self._profile.pairs[key.descriptor].descriptor)

    def _due(self, growth: float) -> list[SpaceKey]:
        """The spaces whose map is missing, of another recipe, or outgrown."""
        every = row_count(self._store)
        return [
            key
            for key in self._profile.spaces
            if (rows := vector_count(self._store, key))
            and (
                (entry := self._store.manifest.spaces.get(str(key))) is None
                or entry.recipe != self._recipe(key)
                or rows > (growth if rows == every else GROWTH_WHILE_FILLING) * entry.trained_rows
            )
        ]

    def _has_drift(self) -> bool:
        """Whether the images that came after the training are of a kind that the maps did not see."""
        for key in (key for key in spaces.keys(self._store) if key.kind == "images"):
            entry = self._store.manifest.spaces[str(key)]
            units, old = self._store.read(f"{entry.folder}/units"), entry.trained_rows
            if len(units) - old >= max(FEWEST_ROWS_FOR_DRIFT, LEAST_SHARE_FOR_DRIFT * old):
                som = spaces.fitted(self._store, key)[1]
                before, since = (
                    som.grids[0].density(som.ancestors(part, 0)) for part in np.split(units, [old])
                )
                if np.abs(before - since).sum() / 2 > DRIFT_THRESHOLD:
                    return True
        return False

    def _train(self, keys: Sequence[SpaceKey], live: Ints, report: Report) -> None:
        """Sample the ``live`` rows in hash order, so that the order of indexing leaves no trace."""
        stored = ImageRows(self._store)
        live = live[np.argsort(stored.columns["hashes"][live])]
        counts = {key: vector_count(self._store, key) for key in keys}
        rows = {key: live[live < counts[key]] for key in keys}
        objects = {key: self._objects(stored, key) for key in keys}
        kept = {
            key: self._store.manifest.spaces[str(key)].fitted_rows
            for key in keys
            if self._keeps_reduction(key)
        }
        reductions = {
            key: spaces.fitted(self._store, key)[0]
            if key in kept
            else _fit_reduction(objects[key], rows[key], self._profile.spaces[key])
            for key in keys
        }
        jobs = (self._map_job(objects[key], rows[key], reductions[key], len(keys)) for key in keys)
        meter = Meter(report, "Training maps", len(keys))
        for key, som in zip(keys, self._pool.map(_train_map, jobs), strict=True):
            role = self._profile.pairs[key.descriptor].role
            entry = spaces.begin(self._store, key, reductions[key], som, self._recipe(key), counts[key], role)
            entry.fitted_rows = kept.get(key, counts[key])
            self._place(stored, key, objects[key])
            if counts[key] >= SHED_FROM and self._is_sheddable(key):
                shed_vectors(self._store, key, counts[key])
            meter.advance()

    def _is_sheddable(self, key: SpaceKey) -> bool:
        """A network's vectors, but for the first pass's of whole images, which are exported."""
        is_exported = key.kind == "images" and key in self._profile.first_pass.spaces
        return bool(self._profile.pairs[key.descriptor].descriptor.network) and not is_exported

    def _keeps_reduction(self, key: SpaceKey) -> bool:
        """A new reduction rounds shed vectors again, so they get one only for drift or twice the rows."""
        entry = self._store.manifest.spaces.get(str(key))
        return (
            entry is not None
            and str(key) in self._store.manifest.shed_rows
            and entry.recipe == self._recipe(key)
            and vector_count(self._store, key) < 2 * entry.fitted_rows
            and not self._has_drift()
        )

    def _map_job(self, objects: Objects, rows: Ints, reduction: Reduction, maps: int) -> MapJob:
        depth = depth_for(int(objects.is_leaf(rows).sum()))
        rows = rows[: MAP_SAMPLE // (2 * objects.leaf_slots - 1)]
        sample = np.concatenate(
            [objects.reduced(step, reduction)[objects.is_node(step)] for step in _chunked(rows)]
        )
        schedule = PAPER if self._settings.schedule == "paper" else FAST
        # Image maps are done in a moment, so the segment maps, half of all, share the cores.
        threads = max(1, 2 * self._pool.threads // max(2, maps))
        return MapJob(sample, depth, self._settings.toroidal, schedule, threads)

    def place_new_rows(self) -> None:
        stored = ImageRows(self._store)
        for key in spaces.keys(self._store):
            self._place(stored, key, self._objects(stored, key))

    def _place(self, stored: ImageRows, key: SpaceKey, objects: Objects) -> None:
        reduction, som = spaces.fitted(self._store, key)
        for rows in _chunked(np.arange(spaces.placed_rows(self._store, key), vector_count(self._store, key))):
            self._pool.check_stop()
            reduced, used = objects.reduced(rows, reduction), objects.is_node(rows)
            units = np.zeros(used.shape, np.uint16)
            units[used] = som.units(reduced[used], self._pool.threads)
            leaves = reduced[:, : objects.leaf_slots] * objects.is_leaf(rows)[..., None]
            spaces.place(self._store, key, reduction.encode(leaves), units)
        spaces.relist_if_due(self._store, key, stored, som)
