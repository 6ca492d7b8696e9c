"""Who may reach the server, and what a request may do there. See docs/security.md."""

from starlette.applications import Starlette

from picsom.errors import InputError
from picsom.settings import Settings
from picsom.web.access.credentials import Password
from picsom.web.access.gate import Gate, is_loopback
from picsom.web.access.login import Login
from picsom.web.access.read_only import ReadOnly


def protect(app: Starlette, settings: Settings) -> None:
    """Put the checks in front of everything that the app has. Refuses settings that would leave it open."""
    has_secret = bool(settings.password or settings.api_token)
    if not has_secret and (settings.allowed_hosts or not is_loopback(settings.host)):
        raise InputError(
            f"Other machines could reach {', '.join(settings.allowed_hosts) or settings.host}. "
            "Set PICSOM_PASSWORD or PICSOM_API_TOKEN first."
        )
    # The last one added sees a request first.
    if settings.read_only:
        app.add_middleware(ReadOnly)
    if has_secret:
        password = Password(settings.password.get_secret_value()) if settings.password else None
        app.add_middleware(Login, settings, password)
    app.add_middleware(Gate, settings.allowed_hosts, has_secret)
