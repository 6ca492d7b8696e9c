"""Put the web application together."""

from importlib.metadata import version

from fastapi import FastAPI

from picsom.library import Library
from picsom.web import api, pages
from picsom.web.access import protect
from picsom.web.assets import Assets, versioned_address
from picsom.web.refusals import explain_refusals
from picsom.web.sub_path import SubPath


def create_app(library: Library) -> FastAPI:
    app = FastAPI(
        title="PicSOM",
        version=version("picsom"),
        # FastAPI's own documentation pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.library = library
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount(f"/{versioned_address()}", Assets("max-age=31536000, immutable"))
    app.mount("/static", Assets("no-cache"))
    explain_refusals(app)
    protect(app, library.settings)
    if library.settings.root_path.strip("/"):
        app.add_middleware(SubPath, library.settings.root_path)
    return app
