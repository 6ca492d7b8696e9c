"""The final masks: what the viewer shows and what exports hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from PIL import Image
from scipy import ndimage

from picsom.arrays import Bools
from picsom.library import geometry
from picsom.library.context import LibraryContext
from picsom.library.focusing.types import DEFAULTS, FocusOptions, Mask
from picsom.relevance.feedback import Box
from picsom.storage import images


class Masks:
    def __init__(self, context: LibraryContext, region: Callable[[str, str, FocusOptions], Bools]) -> None:
        self._context, self._region = context, region
        self._made: dict[tuple[str, str, FocusOptions], Mask] = {}

    def of(
        self, keyword: str, image: str, options: FocusOptions = DEFAULTS, *, full_size: bool = False
    ) -> Mask:
        """In the image's proportions, or with ``full_size`` at the upright image's own size."""
        region = self._region(keyword, image, options)
        labels, count = ndimage.label(region)
        objects = labels.clip(max=255).astype(np.uint8)
        mask = self._made[keyword, image, options] = Mask(objects, (0.5,) * min(count, 255), 0.5)
        return self.enlarged(image, mask) if full_size else mask

    def enlarged(self, image: str, mask: Mask) -> Mask:
        number = self._context.number(image)
        with self._context.catalogue.reading() as db:
            record = images.records(db, [number])[number]
        enlarged = Image.fromarray(mask.objects).resize(
            (record.width, record.height), Image.Resampling.NEAREST
        )
        return Mask(np.asarray(enlarged), mask.scores, mask.confidence)

    def stored(
        self, keyword: str, images: Sequence[str], options: FocusOptions = DEFAULTS
    ) -> list[Mask | None]:
        """None for each mask that is not shaped yet."""
        return [self._made.get((keyword, image, options)) for image in images]

    def many(
        self,
        wanted: Iterable[tuple[str, Sequence[str]]],
        options: FocusOptions = DEFAULTS,
        *,
        full_size: bool = False,
    ) -> Iterator[list[Mask]]:
        """For each image and its keywords, in order, those keywords' masks."""
        for image, keywords in wanted:
            yield [self.of(keyword, image, options, full_size=full_size) for keyword in keywords]

    def prepare(self, image: str) -> None:
        """Do ahead of time what ``in_box`` needs of the image."""
        self._context.number(image)

    def in_box(self, image: str, box: Box) -> Bools:
        """The one object that fills the box best."""
        view = self._context.view()
        segmentation = view.image_rows.segmentation(view.row(self._context.number(image)))
        inside = geometry.box_mask(geometry.checked_box(box), segmentation.labels.shape)
        return (geometry.cover(segmentation, inside) > 0.8)[segmentation.labels] & inside
