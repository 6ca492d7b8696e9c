"""Scripts, styles and icons."""

import hashlib
from functools import cache
from pathlib import PurePath

from fastapi import Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from picsom.resources import resource

# Not from `mimetypes`: on Windows it reads the registry, where a script is often text/plain.
_MEDIA_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}


@cache
def versioned_address() -> str:
    """It changes with any of the files, so browsers can keep them, and never mix two versions."""
    files = sorted(path for path in resource("static").rglob("*") if path.is_file())
    return f"static/{hashlib.sha256(b''.join(path.read_bytes() for path in files)).hexdigest()[:12]}"


class Assets(StaticFiles):
    def __init__(self, caching: str) -> None:
        super().__init__(directory=resource("static"))
        self._caching = caching

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = self._caching
        if media_type := _MEDIA_TYPES.get(PurePath(path).suffix):
            response.headers["Content-Type"] = media_type
        return response
