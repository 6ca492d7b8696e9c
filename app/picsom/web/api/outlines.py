"""Each keyword's objects, as pages show them and exports hold them; mending and approving them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from picsom.library import (
    Change,
    Changed,
    FocusedOutline,
    Mended,
    Outline,
    OutlineState,
    OutlineSummary,
    Page,
    Shape,
    Stroke,
)
from picsom.limits import MAX_LIST_ITEMS, MAX_STROKE_POINTS
from picsom.web.api.focus import Options
from picsom.web.api.parameters import DEFAULT_LIMIT, Body, Limit, Narrow, Number, OpenLibrary, Text

router = APIRouter(prefix="/outlines", tags=["Outlines"])

Fraction = Annotated[float, Field(ge=0, le=1)]
NearImage = Annotated[float, Field(ge=-1, le=2)]
Rings = list[list[float]]


class OnImage(Body):
    keyword: Text
    image: Text


class OnShown(OnImage):
    shown: Text | None = Field(None, description="The `version` of the outline that the user saw.")


class Drawing(OnShown):
    prompt: tuple[Fraction, Fraction, Fraction, Fraction] | tuple[Fraction, Fraction]


class Painting(OnShown):
    points: list[tuple[NearImage, NearImage]] = Field(min_length=1, max_length=MAX_STROKE_POINTS)
    radius: Fraction
    erase: bool = False


class ObjectRemoval(OnShown):
    place: Number


class Approval(Body):
    keyword: Text
    shown: dict[Text, Text | None] = Field(max_length=MAX_LIST_ITEMS)
    approved: bool = True


class Clearing(Body):
    keyword: Text
    images: list[Text] | None = Field(None, max_length=MAX_LIST_ITEMS)


class Overruling(Body):
    keyword: Text
    visible: bool | None


@dataclass(frozen=True)
class DrawnObject:
    rings: Rings
    """Borders and holes, each as x, y, x, y… in fractions of the picture."""
    score: float | None


@dataclass(frozen=True)
class DrawnOutline:
    image: str
    state: OutlineState
    version: str
    objects: list[DrawnObject]


@dataclass(frozen=True)
class DrawnChange:
    change: Change | None
    outlines: list[DrawnOutline]


@dataclass(frozen=True)
class Prepared:
    sam: bool


def _rings(shape: Shape) -> Rings:
    return [ring.round(5).ravel().tolist() for part in shape.rings for ring in part]


def _drawn(outline: Outline) -> DrawnOutline:
    objects = [DrawnObject(_rings(instance.shape), instance.score) for instance in outline.objects]
    return DrawnOutline(outline.image, outline.state, outline.version, objects)


def _changed(mended: Mended) -> DrawnChange:
    return DrawnChange(mended.change, [_drawn(outline) for outline in mended.outlines])


@router.get("")
def get_outline(
    library: OpenLibrary, keyword: Text, image: Text, options: Options, full_size: bool = False
) -> DrawnOutline:
    """The keyword's objects in one image. With `full_size`, in all the detail that an export has."""
    return _drawn(library.outlines.of(keyword, image, options, full_size=full_size))


@router.get("/images")
def list_outlined_images(
    library: OpenLibrary,
    keyword: Text,
    options: Options,
    narrow: Narrow,
    to_check: bool = False,
    limit: Limit = DEFAULT_LIMIT,
    offset: Number = 0,
) -> Page[FocusedOutline]:
    """As `/focus`, with each outline's `state`. Those `to_check` are the unapproved, the least sure first."""
    return library.outlines.ranked(keyword, options, limit, offset, narrow, to_check=to_check)


@router.get("/summary")
def summarise_outlines(library: OpenLibrary, keyword: Text, narrow: Narrow) -> OutlineSummary:
    """How far the checking has come, and whether the keyword names something to see."""
    return library.outlines.summary(keyword, narrow)


@router.get("/preparation")
def prepare_outlining(library: OpenLibrary, image: Text) -> Prepared:
    """Answers when previews of this image have become quick."""
    return Prepared(library.outlines.prepare(image))


@router.get("/preview")
def preview_object(
    library: OpenLibrary,
    image: Text,
    prompt: Annotated[tuple[Fraction, ...], Query(min_length=2, max_length=4)],
) -> DrawnObject:
    """The object in a box (four numbers) or under a point (two). Nothing is stored."""
    return DrawnObject(_rings(library.outlines.preview(image, prompt)), None)  # type: ignore[arg-type]


@router.post("/draw")
def draw_object(library: OpenLibrary, body: Drawing) -> DrawnChange:
    """Outline the object in a box or under a point, in place of the guesses at it."""
    return _changed(library.outlines.draw(body.keyword, body.image, body.prompt, body.shown))


@router.post("/paint")
def paint_stroke(library: OpenLibrary, body: Painting) -> DrawnChange:
    """A stroke of the brush or the eraser. Its `radius` is a fraction of the picture's longer side."""
    stroke = Stroke(body.points, body.radius, body.erase)
    return _changed(library.outlines.paint(body.keyword, body.image, stroke, body.shown))


@router.post("/remove")
def remove_object(library: OpenLibrary, body: ObjectRemoval) -> DrawnChange:
    """Take out the object at this `place` in the outline's list, from 0."""
    return _changed(library.outlines.remove(body.keyword, body.image, body.place, body.shown))


@router.post("/approve")
def approve_outlines(library: OpenLibrary, body: Approval) -> DrawnChange:
    """`shown` gives, for each image, the `version` that the user saw, or null for the present one."""
    return _changed(library.outlines.approve(body.keyword, body.shown, body.approved))


@router.post("/rule-out")
def rule_out(library: OpenLibrary, body: OnImage) -> DrawnChange:
    """Approve an empty outline. The picture keeps the keyword."""
    return _changed(library.outlines.rule_out(body.keyword, body.image))


@router.post("/clear")
def clear_corrections(library: OpenLibrary, body: Clearing) -> Changed:
    """Take back verdicts, mending and approvals. Imported outlines go only from `images` that are named."""
    return Changed(library.outlines.clear(body.keyword, body.images))


@router.post("/visibility")
def overrule_visibility(library: OpenLibrary, body: Overruling) -> Changed:
    """Say whether the keyword names something that can be seen. Null leaves that to PicSOM."""
    return Changed(library.outlines.overrule(body.keyword, body.visible))
