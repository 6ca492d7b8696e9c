"""Open the array store for writing, keeping as much as is sound and described the profile's way."""

from pathlib import Path
from secrets import token_hex
from typing import get_args

from sqlalchemy import Connection

from picsom.indexing.profiles import Profile
from picsom.relevance.index import Kind, SpaceKey
from picsom.storage import image_rows, spaces
from picsom.storage.array_store import ArrayStore, DamagedError, Manifest, PassEntry
from picsom.storage.snapshot import Snapshot


def conform(store: ArrayStore, profile: Profile) -> None:
    """Leave out the later passes that the profile lacks, or makes with another model. Nothing is written."""
    manifest, wanted = store.manifest, {pair.name: pair.described_with for pair in profile.later}
    kept = {name for name, entry in manifest.passes.items() if wanted.get(name) == entry.described_with}
    described = {key.descriptor for key in image_rows.keys(store)} | manifest.passes.keys()
    for name in described - kept - profile.first_pass.pairs.keys():
        _remove_pass(store, name)
    for name in wanted.keys() - kept:
        manifest.passes[name] = PassEntry(
            folder=f"{name}-vectors.{token_hex(4)}", described_with=wanted[name]
        )
    for key in spaces.keys(store):
        manifest.spaces[str(key)].role = profile.pairs[key.descriptor].role


def _remove_pass(store: ArrayStore, name: str) -> None:
    for kind in get_args(Kind):
        spaces.remove(store, SpaceKey(name, kind))
        image_rows.remove_vectors(store, SpaceKey(name, kind))
    store.manifest.passes.pop(name, None)


def _is_sound(store: ArrayStore, db: Connection) -> bool:
    try:
        Snapshot(store, db)
    except DamagedError:
        return False
    return True


def open_for_writing(
    folder: Path, profile: Profile, db: Connection, *, verify: bool
) -> tuple[ArrayStore, list[str]]:
    """Also returns what was found damaged. With ``verify``, every byte is checked and not only the sizes."""
    fresh = ArrayStore(folder, Manifest(described_with=profile.described_with))
    conform(fresh, profile)
    try:
        store = ArrayStore.open(folder)
    except DamagedError as error:
        return fresh, [str(error)]
    if store.manifest.described_with != profile.described_with:
        return fresh, []
    conform(store, profile)
    sound = _is_sound(store, db)
    damaged = list(store.corrupted()) if verify or not sound else []
    if sound and not damaged:
        return store, []
    damage = [f"{name} is damaged" for name in damaged] or ["the index does not match the catalogue"]
    hit = {name for name in profile.pairs if any(file.startswith(f"{name}-") for file in damaged)}
    shed = {key.descriptor for key in profile.spaces if str(key) in store.manifest.shed_rows}
    first = profile.first_pass.pairs.keys()
    if not damaged or hit & shed & first or any(file.startswith("pictures/") for file in damaged):
        return fresh, damage
    for name in hit:
        later = store.manifest.passes.get(name)
        if later and (name in shed or any(file.startswith(later.folder) for file in damaged)):
            _remove_pass(store, name)
        for key in profile.pairs[name].recipes:
            spaces.remove(store, key)
    conform(store, profile)
    return store, damage
