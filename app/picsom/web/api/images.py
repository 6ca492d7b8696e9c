"""Pictures and their segments."""

from typing import Annotated

from fastapi import APIRouter, Query

from picsom.library import Changed, ImageDetails, ImageInfo, Order, Page, Segment
from picsom.library.listing import page_of
from picsom.web.api.parameters import DEFAULT_LIMIT, Limit, Narrow, Nodes, Number, OpenLibrary, Text
from picsom.web.api.responses import Jpeg, Png

router = APIRouter(prefix="/images", tags=["Images"])

MOST_IDS = 100_000


@router.get("")
def list_images(
    library: OpenLibrary,
    narrow: Narrow,
    order: Order = "path",
    limit: Limit = DEFAULT_LIMIT,
    offset: Number = 0,
) -> Page[ImageInfo]:
    """Sizes are those of the upright picture."""
    return library.images.listing(narrow, order, limit, offset)


@router.get("/ids")
def list_image_ids(
    library: OpenLibrary,
    narrow: Narrow,
    order: Order = "path",
    limit: Annotated[int, Query(ge=0, le=MOST_IDS)] = MOST_IDS,
    offset: Number = 0,
) -> Page[str]:
    """The same list as ids alone, for selecting all of it."""
    return library.images.ids(narrow, order, limit, offset)


@router.get("/{image}")
def get_image(library: OpenLibrary, image: str) -> ImageInfo:
    return library.images.get(image)


@router.get("/{image}/details")
def get_details(library: OpenLibrary, image: str) -> ImageDetails:
    """What each of its files says, and the keywords of a picture that had its path."""
    return library.images.details(image)


@router.post("/{image}/take-over")
def take_over_keywords(library: OpenLibrary, image: str) -> Changed:
    """Give it the keywords that its details offer."""
    return library.images.take_over(image)


@router.delete("/{image}/notices", status_code=204)
def dismiss_notices(library: OpenLibrary, image: str) -> None:
    """Dismiss the offer of keywords, and the note on lost regions."""
    library.images.dismiss_notices(image)


@router.get("/{image}/thumbnail", response_class=Jpeg)
def get_thumbnail(library: OpenLibrary, image: str, v: Text | None = None) -> Jpeg:
    """Whole, upright and in sRGB. With the status's `thumbnails` as `v`, browsers may keep it."""
    return Jpeg(library.images.thumbnail(image), lasting=bool(v))


@router.get("/{image}/picture", response_class=Jpeg)
def get_picture(library: OpenLibrary, image: str) -> Jpeg:
    """Large enough for a screen, whatever the original's format. The thumbnail, while it is offline."""
    return Jpeg(library.images.picture(image), lasting=False)


@router.get("/{image}/segments")
def list_segments(
    library: OpenLibrary, image: str, limit: Limit = DEFAULT_LIMIT, offset: Number = 0
) -> Page[Segment]:
    """The leaves, then the composites. The last one is the whole picture."""
    return page_of(library.images.segments(image), limit, offset)


@router.get("/{image}/labels", response_class=Png)
def get_label_map(library: OpenLibrary, image: str) -> Png:
    """A grey picture whose values are the leaves' numbers."""
    return Png(library.images.label_map(image))


@router.get("/{image}/segments/{node}/mask", response_class=Png)
def get_segment_mask(library: OpenLibrary, image: str, node: Number) -> Png:
    """A grey picture: 128 or more inside the segment."""
    return Png(library.images.mask(image, node))


@router.get("/{image}/mask", response_class=Png)
def get_joint_mask(library: OpenLibrary, image: str, nodes: Annotated[Nodes, Query()] = ()) -> Png:
    """The mask of several segments together."""
    return Png(library.images.mask(image, *nodes))


@router.get("/{image}/segments/{node}/cutout", response_class=Png)
def get_cutout(library: OpenLibrary, image: str, node: Number) -> Png:
    """The segment alone, transparent around it."""
    return Png(library.images.cutout(image, node))
