"""The JSON interface. A route parses, calls the library and renders; docs/api.md describes them."""

from fastapi import APIRouter, Depends

from picsom.web.api import exports, focus, folders, history, images, keywords, maps, outlines, queries, review
from picsom.web.refusals import Refusal

router = APIRouter(
    prefix="/api/v1",
    dependencies=[Depends(history.sign)],
    responses={"4XX": {"model": Refusal, "description": "Refused"}},
)
for subject in (folders, images, queries, keywords, review, history, focus, outlines, maps, exports):
    router.include_router(subject.router)
