"""Show a collection: visitors may search, and may change nothing but the queries that visitors started."""

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picsom.web.access.requests import QUERIES, UPLOADS, is_write, refusal, route_of


class ReadOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._visitors_queries: set[str] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not is_write(request := Request(scope)):
            return await self._app(scope, receive, send)

        async def noting_query(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 201:
                self._visitors_queries.add(Headers(scope=message)["location"].rpartition("/")[2])
            await send(message)

        route = route_of(request)
        if route == QUERIES:
            return await self._app(scope, receive, noting_query)
        if route == UPLOADS or route.removeprefix(f"{QUERIES}/").partition("/")[0] in self._visitors_queries:
            return await self._app(scope, receive, send)
        return await refusal(403, "This library is shown read-only.")(scope, receive, send)
