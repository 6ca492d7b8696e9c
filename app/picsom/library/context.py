"""What the parts of a library share: its settings, its catalogue and its latest published state."""

import logging
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TypeVar

import loky

from picsom.errors import InputError, StorageError
from picsom.files.decoding import DecodedImage
from picsom.indexing.decoders import Decoders
from picsom.indexing.profiles import DEFAULT_PROFILE, Profile, profile_named
from picsom.indexing.repair import conform
from picsom.library.narrowing import Narrower
from picsom.library.view import View
from picsom.models import Runtime
from picsom.settings import Settings
from picsom.storage import images
from picsom.storage.array_store import MANIFEST, ArrayStore, DamagedError, Manifest
from picsom.storage.catalogue import Catalogue, fact

Result = TypeVar("Result")

CATALOGUE = "catalogue.sqlite"
log = logging.getLogger("picsom")


class LibraryContext:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.derived = settings.library / "derived"
        try:
            settings.library.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise StorageError(
                f"The library cannot be kept in {settings.library}: {error.strerror}."
            ) from error
        url = settings.database_url
        self.catalogue = Catalogue(url.get_secret_value() if url else settings.library / CATALOGUE)
        self.decoders = Decoders(settings)
        self.runtime = Runtime(settings.models, loky.cpu_count(), settings.device)
        self._latest: tuple[object, View] | None = None
        self._loading = Lock()
        self._narrower = Narrower()

    def profile_name(self) -> str:
        with self.catalogue.reading() as db:
            return fact(db, "profile") or DEFAULT_PROFILE

    def profile(self) -> Profile:
        with self.catalogue.reading() as db:
            return profile_named(fact(db, "profile") or DEFAULT_PROFILE, words=bool(fact(db, "words")))

    def _version(self) -> object:
        try:
            manifest = os.stat(self.derived / MANIFEST)
        except FileNotFoundError:
            return None
        return manifest.st_ino, manifest.st_mtime_ns, manifest.st_size

    def view(self) -> View:
        """What was last published, by this process or another. Use one view for the whole of a request."""
        with self._loading:
            version = self._version()
            while self._latest is None or self._latest[0] != version:
                self._latest = version, self._load()
                if self._latest[1].damage:
                    version = self._version()  # an indexer may have swept the files while they were read
            return self._latest[1]

    def _load(self) -> View:
        profile = self.profile()
        with self.catalogue.reading() as db:
            try:
                store = ArrayStore.open(self.derived)
                if store.manifest.files and store.manifest.described_with != profile.described_with:
                    raise DamagedError("it was made with another model or profile")
                conform(store, profile)
                return View(store, db, self._narrower)
            except DamagedError as error:
                damage = (
                    f"The index must be rebuilt: {error}. Run `picsom check`; keywords and marks are safe."
                )
                return View(ArrayStore(self.derived, Manifest()), db, self._narrower, damage)

    def number(self, image: str) -> int:
        with self.catalogue.reading() as db:
            return images.numbers_of(db, [image])[0]

    def original(self, number: int) -> Path | None:
        with self.catalogue.reading() as db:
            return images.original(db, number)

    def picture(self, number: int, longest: int) -> DecodedImage:
        return self._decoded(number, partial(self.decoders.decode, longest=longest))

    def jpeg(self, number: int, longest: int, quality: int) -> bytes:
        return self._decoded(number, partial(self.decoders.jpeg, longest=longest, quality=quality))

    def _decoded(self, number: int, decode: Callable[[Path | bytes], Result]) -> Result:
        """From the original, or from the thumbnail while that is out of reach."""
        if path := self.original(number):
            try:
                return decode(path)
            except InputError as error:
                log.warning("%s: %s", path, error)
        view = self.view()
        return decode(view.image_rows.thumbnail(view.row(number)))
