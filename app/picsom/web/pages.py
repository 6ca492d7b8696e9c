"""The pages. Each is a frame that its script fills from the JSON interface."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates
from starlette.types import Scope

from picsom.library import FEW_IMAGES
from picsom.limits import MAX_EXAMPLES
from picsom.resources import resource
from picsom.web.api.parameters import OpenLibrary

# All lie at one depth, so that their relative links hold under any proxy's sub-path.
PAGES = {
    "/": "library",
    "/queries": "queries",
    "/query": "query",
    "/keywords": "keywords",
    "/keyword": "keyword",
    "/map": "map",
    "/folders": "folders",
    "/docs": "docs",
}

router = APIRouter(include_in_schema=False)
templates = Jinja2Templates(resource("templates"))
templates.env.globals.update(few_images=FEW_IMAGES, most_examples=MAX_EXAMPLES)


def _page(name: str) -> Callable[[Request, OpenLibrary], Awaitable[Response]]:
    async def render(request: Request, library: OpenLibrary) -> Response:
        settings = library.settings
        facts = {"read_only": settings.read_only, "has_login": bool(settings.password or settings.api_token)}
        return templates.TemplateResponse(request, f"{name}.html", {"page": name, **facts})

    return render


for path, page in PAGES.items():
    router.add_api_route(path, _page(page))


class Assets(StaticFiles):
    """Browsers ask whether a file has changed, so that they never mix the scripts of two versions."""

    def __init__(self) -> None:
        super().__init__(directory=resource("static"))

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response
