"""Look at the library's images and their segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from sqlalchemy import Connection, select

from picsom.arrays import Pixels
from picsom.errors import NotFoundError
from picsom.files.scanning import to_text
from picsom.indexing.describing import THUMBNAIL_QUALITY, THUMBNAIL_SIDE
from picsom.library import geometry, narrowing, notebook
from picsom.library.context import LibraryContext
from picsom.library.history import Changed
from picsom.library.listing import Page
from picsom.library.notebook import ShownAsImages
from picsom.relevance.feedback import Box
from picsom.segmentation import Segmentation
from picsom.storage import contents, folders, history, images, keywords, tables, taggings
from picsom.storage.images import Filter, Order
from picsom.storage.keyword_tree import Keyword
from picsom.storage.snapshot import NO_ROW

VIEWING_SIDE = 2560
VIEWING_QUALITY = 90
EVERYTHING = Filter()


@dataclass(frozen=True)
class ImageInfo(ShownAsImages):
    id: str
    paths: list[str]
    """Relative to their folders."""
    folders: list[int]
    """The folder of each path."""
    width: int
    height: int
    keywords: list[str]
    taken: datetime | None
    online: bool


@dataclass(frozen=True)
class FileDetails:
    path: str
    folder: int
    online: bool
    caption: str | None = None
    creator: str | None = None
    rights: str | None = None
    camera: str | None = None
    position: Sequence[float] | None = None
    """Latitude and longitude, in degrees."""


@dataclass(frozen=True)
class ImageDetails:
    files: list[FileDetails]
    offered: list[str]
    """Keywords of an image that had its path before, on which nothing has been said for this one."""
    regions_lost: bool
    """It was edited, and a marked region is no longer in it, or could not be found again."""


@dataclass(frozen=True)
class Segment:
    node: int
    area: float
    """Its share of the image."""
    box: Box
    children: list[int]
    leaves: list[int]
    """Its values in the label map."""


class Images:
    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        notebook.SOURCES.add(self)

    def listing(
        self, narrow: Filter = EVERYTHING, order: Order = "path", limit: int | None = None, offset: int = 0
    ) -> Page[ImageInfo]:
        numbers = self._page(narrow, order, limit, offset)
        return Page(numbers.total, self.by_number(numbers.items))

    def ids(
        self, narrow: Filter = EVERYTHING, order: Order = "path", limit: int | None = None, offset: int = 0
    ) -> Page[str]:
        """Those of the listing, for acting on all of it."""
        numbers = self._page(narrow, order, limit, offset)
        with self._context.catalogue.reading() as db:
            return Page(numbers.total, images.ids_of(db, numbers.items))

    def _page(self, narrow: Filter, order: Order, limit: int | None, offset: int) -> Page[int]:
        view = self._context.view()
        with self._context.catalogue.reading() as db:
            narrowing.check(db, narrow)
            return view.page(db, narrow, order, limit, offset)

    def get(self, image: str) -> ImageInfo:
        return self.get_many([image])[0]

    def get_many(self, ids: Sequence[str]) -> list[ImageInfo]:
        with self._context.catalogue.reading() as db:
            numbers = images.numbers_of(db, ids)
        return self.by_number(numbers)

    def by_number(self, numbers: Sequence[int]) -> list[ImageInfo]:
        with self._context.catalogue.reading() as db:
            records, places = images.records(db, numbers), images.locations(db, numbers)
            listed = keywords.listed_on(db, numbers)
        return [
            ImageInfo(
                id=records[number].id,
                paths=[place.path for place in places[number]],
                folders=[place.folder for place in places[number]],
                width=records[number].width,
                height=records[number].height,
                keywords=[keyword.name for keyword in listed[number]],
                taken=records[number].taken,
                online=any(place.online for place in places[number]),
            )
            for number in numbers
        ]

    def details(self, image: str) -> ImageDetails:
        number = self._context.number(image)
        with self._context.catalogue.reading() as db:
            return ImageDetails(
                [
                    FileDetails(file.path, file.folder, file.online, **(file.details or {}))
                    for file in images.locations(db, [number])[number]
                ],
                [keyword.name for keyword in _offered(db, number)],
                images.records(db, [number])[number].regions_lost,
            )

    def take_over(self, image: str) -> Changed:
        """Give it the keywords that its details offer."""
        number = self._context.number(image)
        with history.recording(self._context.catalogue) as change:
            offered = _offered(change.db, number)
            taggings.decide(
                change, [taggings.Decision(each.id, number, True) for each in offered], source="person"
            )
            change.summary = (
                f"Took over {', '.join(f'“{each.name}”' for each in offered)} from an earlier picture"
            )
        return Changed(change.entry)

    def dismiss_notices(self, image: str) -> None:
        """Stop offering keywords for it, and stop saying that regions were lost."""
        number = self._context.number(image)
        with self._context.catalogue.writing() as db:
            folders.withdraw_offers(db, number)
            contents.amend(db, number, regions_lost=False)

    def at(self, path: Path | str) -> ImageInfo:
        """The image in a file, given by its full path or by its path in one of the library's folders."""
        path = Path(path)
        full = Path(to_text(str(path.parent.resolve() / path.name)))
        with self._context.catalogue.reading() as db:
            roots = folders.every(db)
            guesses = [
                (root, full.relative_to(root.root)) for root in roots if full.is_relative_to(root.root)
            ]
            if not path.exists():
                guesses += [(root, Path(to_text(str(path)))) for root in roots]
            for root, relative in guesses:
                for image in folders.images_at(db, root.id, [relative.as_posix()]).values():
                    return self.by_number([image.number])[0]
        raise NotFoundError(f"There is no picture {to_text(str(path))} in the library.")

    def full_paths(self, ids: Sequence[str]) -> list[Path]:
        """One file for each image that has any, online if possible."""
        with self._context.catalogue.reading() as db:
            numbers = images.numbers_of(db, ids)
            places = images.locations(db, numbers)
        return [images.full_path(place) for number in numbers for place in places[number][:1]]

    def original(self, image: str) -> Path | None:
        """None while no file holds it: its folder is offline, say."""
        return self._context.original(self._context.number(image))

    def thumbnail(self, image: str) -> bytes:
        """A JPEG."""
        number, view = self._context.number(image), self._context.view()
        if (row := view.rows_of([number])[0]) == NO_ROW:
            return self._context.jpeg(number, THUMBNAIL_SIDE, THUMBNAIL_QUALITY)
        return view.image_rows.thumbnail(row)

    def picture(self, image: str, longest: int = VIEWING_SIDE) -> bytes:
        """A JPEG for viewing, upright and in sRGB whatever the original's format."""
        return self._context.jpeg(self._context.number(image), longest, VIEWING_QUALITY)

    def segmentation(self, image: str) -> Segmentation:
        view = self._context.view()
        return view.image_rows.segmentation(view.row(self._context.number(image)))

    def segments(self, image: str) -> list[Segment]:
        """The leaves, then the composites. The last one is the whole image."""
        tree = self.segmentation(image)
        return [
            Segment(
                node=node,
                area=float(tree.areas[node]),
                box=geometry.box_around(tree.mask(node)),
                children=tree.merges[node - tree.leaves].tolist() if node >= tree.leaves else [],
                leaves=np.flatnonzero(tree.under[node]).tolist(),
            )
            for node in range(tree.nodes)
        ]

    def label_map(self, image: str) -> bytes:
        """A grey PNG whose values are the leaves' numbers."""
        return geometry.grey_png(self.segmentation(image).labels)

    def mask(self, image: str, *nodes: int) -> bytes:
        """A grey PNG: 255 inside any of the segments."""
        tree = self.segmentation(image)
        inside = np.zeros(tree.labels.shape, bool)
        for node in nodes:
            inside |= geometry.node_mask(tree, node)
        return geometry.mask_png(inside)

    def cutout(self, image: str, node: int) -> bytes:
        """A small PNG of one segment, transparent around it."""
        mask: Pixels = geometry.node_mask(self.segmentation(image), node) * np.uint8(255)
        cut = Image.open(BytesIO(self.thumbnail(image))).convert("RGB")
        cut.putalpha(Image.fromarray(mask).resize(cut.size, Image.Resampling.BILINEAR))
        cut.crop(cut.getbbox()).save(out := BytesIO(), "PNG", compress_level=1)
        return out.getvalue()


def _offered(db: Connection, number: int) -> list[Keyword]:
    theirs = keywords.listed_on(db, folders.predecessors(db, number)).values()
    decided = set(db.scalars(select(tables.taggings.c.keyword).filter_by(image=number)))
    return list({each.id: each for listed in theirs for each in listed if each.id not in decided}.values())
