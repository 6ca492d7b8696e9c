"""What all the checks ask of a request, and how they refuse it."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

QUERIES, UPLOADS = "/api/v1/queries", "/api/v1/uploads"
EXPORTS, UNDO = "/api/v1/exports", "/api/v1/history/undo"


def route_of(request: Request) -> str:
    """The path below the proxy's sub-path, as the router will see it."""
    path, root = request.scope["path"], request.scope.get("root_path", "")
    return path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path


def is_write(request: Request) -> bool:
    return request.method not in ("GET", "HEAD", "OPTIONS")


def refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
