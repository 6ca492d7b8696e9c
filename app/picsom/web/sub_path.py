"""Serve below a proxy's sub-path, whether the proxy passes that prefix on or strips it."""

from starlette.types import ASGIApp, Receive, Scope, Send


class SubPath:
    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app = app
        self._root = f"/{root_path.strip('/')}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            is_stripped = not f"{scope['path']}/".startswith(f"{self._root}/")
            scope = {**scope, "root_path": self._root, "path": self._root * is_stripped + scope["path"]}
        await self._app(scope, receive, send)
