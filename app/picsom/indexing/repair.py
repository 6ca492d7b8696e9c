"""Open the array store for writing, keeping as much as is sound and described the profile's way."""

from pathlib import Path

from sqlalchemy import Connection

from picsom.indexing.profiles import Profile
from picsom.storage import spaces
from picsom.storage.array_store import ArrayStore, DamagedError, Manifest
from picsom.storage.snapshot import Snapshot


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
    try:
        store = ArrayStore.open(folder)
    except DamagedError as error:
        return fresh, [str(error)]
    if store.manifest.described_with != profile.described_with:
        return fresh, []
    sound = _is_sound(store, db)
    damaged = list(store.corrupted()) if verify or not sound else []
    if sound and not damaged:
        return store, []
    damage = [f"{name} is damaged" for name in damaged] or ["the index does not match the catalogue"]
    if not damaged or store.manifest.shed_rows or any(name.startswith("pictures/") for name in damaged):
        return fresh, damage
    for key in spaces.keys(store):
        spaces.remove(store, key)
    return store, damage
