"""The pages. Each is a frame that its script fills from the JSON interface."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates

from picsom.library import FEW_IMAGES
from picsom.limits import MAX_EXAMPLES
from picsom.resources import resource
from picsom.web.api.parameters import OpenLibrary
from picsom.web.assets import versioned_address

# All lie at one depth, so that their relative links hold under any proxy's sub-path.
PAGES = {
    "/": "library",
    "/queries": "queries",
    "/query": "query",
    "/keywords": "keywords",
    "/keyword": "keyword",
    "/review": "review",
    "/history": "history",
    "/map": "map",
    "/folders": "folders",
    "/problems": "problems",
    "/docs": "docs",
}

router = APIRouter(include_in_schema=False)
templates = Jinja2Templates(resource("templates"))
templates.env.globals.update(
    few_images=FEW_IMAGES, most_examples=MAX_EXAMPLES, assets=versioned_address, all_pages=PAGES.values()
)


def _page(name: str) -> Callable[[Request, OpenLibrary], Response]:
    def render(request: Request, library: OpenLibrary) -> Response:
        settings = library.settings
        query = request.query_params.get("id", "") if name == "query" else None
        facts = {
            "page": name,
            "query": query,
            "read_only": settings.read_only,
            "locked": settings.read_only and query not in request.state.visitors_queries,
            "status": library.status(),
            "has_login": bool(settings.password or settings.api_token),
        }
        return templates.TemplateResponse(request, f"{name}.html", facts)

    return render


for path, page in PAGES.items():
    router.add_api_route(path, _page(page))
