"""Show a collection: visitors may search, and may change nothing but the queries that visitors started."""

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picsom.web.access.requests import EXPORTS, QUERIES, UNDO, UPLOADS, is_write, refusal, route_of

_STEERING = {"", "marks", "rounds", "examples", "accept"}
"""The addresses below a query that change nothing but that query."""


class ReadOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._visitors_queries: set[str] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        request.state.visitors_queries = self._visitors_queries

        async def noting_query(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 201:
                self._visitors_queries.add(Headers(scope=message)["location"].rpartition("/")[2])
            await send(message)

        if (request.method, route_of(request)) == ("POST", QUERIES):
            return await self._app(scope, receive, noting_query)
        if not is_write(request) or self._is_for_visitors(request):
            return await self._app(scope, receive, send)
        return await refusal(403, "This library is shown read-only.")(scope, receive, send)

    def _is_for_visitors(self, request: Request) -> bool:
        route = route_of(request)
        if route == UNDO:
            return request.query_params.get("query") in self._visitors_queries
        if route.startswith(f"{QUERIES}/"):
            query, action, *_ = f"{route}/".removeprefix(f"{QUERIES}/").split("/")
            return query in self._visitors_queries and action in _STEERING
        return route == UPLOADS or route.startswith(f"{EXPORTS}/")
