"""Let in only a browser that has logged in, or a program with the token. That covers images too."""

import asyncio
import secrets
from urllib.parse import parse_qs, quote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.templating import Jinja2Templates
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picsom.resources import resource
from picsom.settings import Settings
from picsom.web.access.credentials import SESSION_SECONDS, Guesses, Password, Sessions
from picsom.web.access.requests import refusal, route_of

_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Login:
    """All addresses here are relative, so the page and its cookie work under any sub-path."""

    def __init__(self, app: ASGIApp, settings: Settings, password: Password | None) -> None:
        self._app = app
        self._password = password
        self._token = settings.api_token.get_secret_value().encode() if settings.api_token else None
        self._cookie = f"picsom-{settings.port}"  # browsers share cookies between a host's ports
        self._guesses = Guesses()
        self._sessions = Sessions()
        self._one_at_a_time = asyncio.Lock()
        self._templates = Jinja2Templates(resource("templates"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = await self._answer(Request(scope, receive)) if scope["type"] == "http" else None

        async def send_for_this_login(message: Message) -> None:
            """What the browser keeps holds only with the cookie, and Back must not find a page kept."""
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.add_vary_header("Cookie")
                if headers.get("Content-Type", "").startswith("text/html"):
                    headers["Cache-Control"] = "no-store"
            await send(message)

        await (answer or self._app)(scope, receive, send_for_this_login)

    async def _answer(self, request: Request) -> Response | None:
        """None lets the request through."""
        route, session = route_of(request), request.cookies.get(self._cookie, "")
        if route == "/login":
            return await self._log_in(request) if request.method == "POST" else RedirectResponse("./", 303)
        if (request.method, route) == ("POST", "/logout"):
            return self._log_out(session)
        if route.startswith("/static/") or self._sessions.is_open(session):
            return None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._check_token(_client(request), token.strip())
        if request.method == "GET" and not route.startswith("/api/"):
            query = request.scope["query_string"].decode("latin-1")
            return self._page(request, 401, quote(route) + (f"?{query}" if query else ""))
        return refusal(401, "Log in, or send the API token as `Authorization: Bearer …`.", _CHALLENGE)

    def _check_token(self, client: str, guess: str) -> Response | None:
        if wait := self._guesses.wait(client):
            return refusal(429, _ask_to_wait(wait), {"Retry-After": str(wait)})
        if self._is_token(guess):
            return None
        self._guesses.failed(client)
        return refusal(401, "The API token is wrong.", _CHALLENGE)

    def _is_token(self, guess: str) -> bool:
        return self._token is not None and secrets.compare_digest(guess.encode(), self._token)

    async def _log_in(self, request: Request) -> Response:
        try:
            form = parse_qs((await request.body()).decode("latin-1"))
        except HTTPException as error:
            return refusal(error.status_code, error.detail)
        except ClientDisconnect:
            return refusal(400, "The form was cut off.")
        guess, wanted = form.get("password", [""])[0], form.get("next", [""])[0]

        # Guesses sent at once are counted one by one, and only one holds argon2's memory.
        async with self._one_at_a_time:
            if wait := self._guesses.wait(_client(request)):
                return self._page(request, 429, wanted, _ask_to_wait(wait))
            if not await run_in_threadpool(self._is_password, guess):
                self._guesses.failed(_client(request))
                return self._page(request, 401, wanted, "That is not the password.")

        response = RedirectResponse("./" + wanted.lstrip("/"), 303)
        is_https = request.scope["scheme"] == "https"
        response.set_cookie(
            self._cookie, self._sessions.start(), SESSION_SECONDS, path=None, secure=is_https, httponly=True
        )
        return response

    def _log_out(self, session: str) -> Response:
        self._sessions.end(session)
        response = RedirectResponse("./", 303, {"Clear-Site-Data": '"cache"'})
        response.set_cookie(self._cookie, max_age=0, path=None)
        return response

    def _is_password(self, guess: str) -> bool:
        return self._password.matches(guess) if self._password else self._is_token(guess)

    def _page(self, request: Request, status: int, wanted: str, error: str = "") -> Response:
        route = route_of(request)
        if not route:  # the sub-path without its last slash
            return RedirectResponse(quote(request.scope["path"].rpartition("/")[2]) + "/")
        context = {
            "top": "../" * (route.count("/") - 1),
            "next": wanted,
            "error": error,
            "label": "Password" if self._password else "API token",
        }
        return self._templates.TemplateResponse(request, "login.html", context, status, _CHALLENGE)


def _client(request: Request) -> str:
    return request.client.host if request.client else ""


def _ask_to_wait(seconds: int) -> str:
    return f"Too many wrong tries. Wait {seconds} seconds."
