"""Where each keyword is in its pictures. Every call waits for its result."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from picsom.library import Changed, Filter, Focused, FocusOptions, Method, Page, Suggestion
from picsom.web.api.parameters import DEFAULT_LIMIT, Body, Limit, Narrow, Nodes, Number, OpenLibrary, Text
from picsom.web.api.responses import Png

router = APIRouter(prefix="/focus", tags=["Focus"])

Weight = Annotated[float | None, Query(ge=0, le=1e6, description="The picsom method: the paper's λ.")]
Background = Annotated[Text | None, Query(description="The picsom method: a keyword to set against it.")]


class Judgement(Body):
    keyword: Text
    image: str
    nodes: Nodes
    accepted: bool | None


@dataclass(frozen=True)
class SurfaceRows:
    keyword: list[list[float]]
    background: list[list[float]]
    difference: list[list[float]]


async def _options(
    method: Method = FocusOptions.method,
    background: Background = None,
    background_folder: Number | None = None,
    background_under: Text | None = None,
    background_weight: Weight = None,
    propagate: bool = FocusOptions.propagate,
) -> FocusOptions:
    against = Filter(background_folder, background_under, () if background is None else (background,))
    return FocusOptions(
        method, None if against == Filter() else against, background_weight, propagate=propagate
    )


Options = Annotated[FocusOptions, Depends(_options)]


@router.get("")
def list_focused(
    library: OpenLibrary,
    keyword: Text,
    options: Options,
    narrow: Narrow,
    segments: Number = 5,
    limit: Limit = DEFAULT_LIMIT,
    offset: Number = 0,
) -> Page[Focused]:
    """The keyword's images, each with its best `segments`. Both levels are best first."""
    return library.focus.ranked(keyword, options, limit, offset, segments, narrow=narrow)


@router.get("/image")
def get_focused(library: OpenLibrary, keyword: Text, image: Text, options: Options) -> Focused:
    """All the segments of one image, best first."""
    return library.focus.of(keyword, image, options)


@router.get("/mask", response_class=Png)
def get_focus_mask(library: OpenLibrary, keyword: Text, image: Text, options: Options) -> Png:
    """A grey picture: 128 or more where the keyword is."""
    return Png(library.outlines.mask(keyword, image, options))


@router.post("/verdicts")
def judge_segments(library: OpenLibrary, body: Judgement) -> Changed:
    """Say whether the keyword names these segments. An `accepted` of null takes that back."""
    return Changed(library.focus.judge(body.keyword, body.image, body.nodes, body.accepted))


@router.get("/suggestions")
def list_suggestions(
    library: OpenLibrary, keyword: Text, narrow: Narrow, limit: Limit = DEFAULT_LIMIT, offset: Number = 0
) -> Page[Suggestion]:
    """Images that may lack the keyword. Adding it accepts one; removing it rejects one for good."""
    return library.focus.suggestions(keyword, limit, offset, narrow=narrow)


@router.get("/surfaces")
def get_surfaces(
    library: OpenLibrary, keyword: Text, space: Text, level: Number, options: Options
) -> SurfaceRows:
    """The densities of the keyword and of its background on one level of a segment map."""
    return SurfaceRows(
        *(surface.tolist() for surface in library.focus.surfaces(keyword, space, level, options))
    )
