"""Keep images from outside the library, to use as examples."""

import hashlib
from pathlib import Path

from picsom.library.context import LibraryContext
from picsom.library.queries.feedback import CROPPING_SIDE
from picsom.storage import queries

UPLOAD_QUALITY = 95


class Uploads:
    _context: LibraryContext

    def upload(self, picture: bytes | Path) -> str:
        """Returns the id that an example names it by."""
        jpeg = self._context.decoders.jpeg(picture, CROPPING_SIDE, UPLOAD_QUALITY)
        upload = hashlib.sha256(jpeg).hexdigest()[:32]
        with self._context.catalogue.writing() as db:
            queries.add_upload(db, upload, jpeg)
        return upload

    def uploaded(self, upload: str) -> bytes:
        """A JPEG."""
        with self._context.catalogue.reading() as db:
            return queries.upload(db, upload)
