"""The checks on every request: its host, its origin and its size. And the headers on every answer."""

from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picsom.limits import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES, MEGABYTE
from picsom.web.access.requests import UPLOADS, is_write, refusal, route_of

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; "
        "base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    address = parse_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def parse_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


class Gate:
    def __init__(self, app: ASGIApp, allowed_hosts: Collection[str], has_secret: bool) -> None:
        self._app = app
        self._allowed_hosts = {_without_port(host) for host in allowed_hosts}
        self._has_secret = has_secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # On Back, browsers reuse even a stale answer, unless it was never stored.
                if headers.get("Content-Type") == "application/json":
                    headers["Cache-Control"] = "no-store"
            await send(message)

        request = Request(scope)
        limit = MAX_UPLOAD_BYTES if route_of(request) == UPLOADS else MAX_REQUEST_BYTES
        answer = self._check_host(request) or _check_origin(request) or _check_length(request, limit)
        return await (answer or self._app)(scope, _bounded(receive, limit), send_with_headers)

    def _check_host(self, request: Request) -> Response | None:
        """A page on another site can point its own name at this machine, but cannot change the name."""
        host = _without_port(request.headers.get("host", ""))
        if self._has_secret:
            known = not self._allowed_hosts or host in self._allowed_hosts or parse_address(host) is not None
        else:
            # A proxy, or a server started some other way, may bring in clients from outside.
            client = parse_address(request.client.host) if request.client else None
            if client and not client.is_loopback:
                return refusal(403, "Set PICSOM_PASSWORD or PICSOM_API_TOKEN to let other machines in.")
            known = False
        if known or is_loopback(host):
            return None
        return refusal(400, f"The host name {host!r} is not in PICSOM_ALLOWED_HOSTS.")


def _check_origin(request: Request) -> Response | None:
    """Browsers say where a request comes from. Programs send neither header, and hold no cookie."""
    if not is_write(request):
        return None
    if site := request.headers.get("sec-fetch-site"):
        is_ours = site in ("same-origin", "none")
    elif origin := request.headers.get("origin"):
        is_ours = origin.partition("://")[2].lower() == request.headers.get("host", "").lower()
    else:
        is_ours = True
    return None if is_ours else refusal(403, "A page on another site cannot make changes here.")


def _without_port(host: str) -> str:
    name, colon, port = host.lower().rpartition(":")
    return name if colon and port.isdigit() else host.lower()


def _too_large(limit: int) -> str:
    return f"The request is over the limit of {limit // MEGABYTE} MB."


def _check_length(request: Request, limit: int) -> Response | None:
    length = request.headers.get("content-length", "")
    return refusal(413, _too_large(limit)) if length.isdecimal() and int(length) > limit else None


def _bounded(receive: Receive, limit: int) -> Receive:
    """A chunked body does not state its length."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return counting
