"""Scripts, styles and icons."""

import hashlib
from functools import cache

from fastapi import Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from picsom.resources import resource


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
        return response
