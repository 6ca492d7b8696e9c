"""Put a query's marks, regions, uploads, keyword and words into the form that rankers take."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from picsom.arrays import Floats, Ints
from picsom.errors import ConflictError
from picsom.files.decoding import decode
from picsom.indexing.describing import Described, describe, embed_texts
from picsom.library import geometry
from picsom.library.cache import ResultCache
from picsom.library.context import LibraryContext
from picsom.library.queries.marks import MarkEntry
from picsom.library.queries.types import QueryOptions
from picsom.library.queries.vocabularies import Vocabularies, text_centre
from picsom.library.view import View
from picsom.limits import MEGABYTE
from picsom.relevance.feedback import Box, Feedback, Probe, Region
from picsom.relevance.index import Index
from picsom.relevance.sampling import sample
from picsom.segmentation import Segmentation
from picsom.storage import keywords, queries
from picsom.storage.snapshot import NO_ROW

KEYWORD_SAMPLE = 200
CROPPED_REGIONS = 12
"""Each one costs a run of the network, so later regions make do with their stored segments."""
CROPPING_SIDE = 1600


def _probe(index: Index, described: Described) -> Probe:
    tree = described.segmentation
    vectors = {
        key: space.reduction.apply(described.vectors[key][: tree.leaves])
        for key, space in index.spaces.items()
    }
    return Probe(vectors, tree.areas[: tree.leaves])


def _stored_probe(index: Index, row: int) -> Probe:
    leaves = int(index.leaf_counts[row])
    vectors = {key: space.vectors(np.array([row]))[0, :leaves] for key, space in index.spaces.items()}
    return Probe(vectors, index.areas[row, :leaves].astype(np.float32))


def _cover(segmentation: Segmentation, entry: MarkEntry) -> Floats | None:
    if entry.box is None:
        return None
    shape = segmentation.labels.shape
    mask = geometry.mask_from_png(entry.mask, shape) if entry.mask else None
    return geometry.cover(
        segmentation, mask if mask is not None and mask.any() else geometry.box_mask(entry.box, shape)
    )


class FeedbackBuilder:
    """It remembers what it took a network to describe."""

    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self._cache = ResultCache(32 * MEGABYTE)
        self._vocabularies = Vocabularies(context)

    def feedback(
        self, view: View, marks: Sequence[MarkEntry], options: QueryOptions
    ) -> tuple[Feedback, Ints, Ints]:
        """Also returns the unmarked rows that have the query's keyword, and those rejected for it."""
        rows = view.rows_of(mark.image or 0 for mark in marks).tolist()
        whole = [
            (row, mark)
            for row, mark in zip(rows, marks, strict=True)
            if mark.is_whole_image and row != NO_ROW
        ]
        relevant = np.array([row for row, mark in whole if mark.relevant], np.intp)
        nonrelevant = np.array([row for row, mark in whole if not mark.relevant], np.intp)
        parts = [
            (row, mark)
            for row, mark in zip(rows, marks, strict=True)
            if mark.upload or (mark.box and row != NO_ROW)
        ]
        regions = [
            self._region(view, row, mark, place < CROPPED_REGIONS) for place, (row, mark) in enumerate(parts)
        ]
        members, rejected = (np.setdiff1d(side, rows) for side in self._keyword_rows(view, options.keyword))
        feedback = Feedback(
            relevant=np.concatenate([relevant, sample(view.ready_index, members, KEYWORD_SAMPLE)]),
            nonrelevant=np.concatenate([nonrelevant, sample(view.ready_index, rejected, KEYWORD_SAMPLE)]),
            regions=regions,
            words=self._texts(view, options.phrases),
            unwanted=self._texts(view, options.unwanted),
            vocabularies=self._vocabularies.current() if view.ready_index.text_space("images") else (),
            outcomes=[bool(mark.relevant) for mark in marks if mark.round],
        )
        return feedback, members, rejected

    def _keyword_rows(self, view: View, name: str | None) -> tuple[Ints, Ints]:
        if name is None:
            return view.described([]), view.described([])
        with self._context.catalogue.reading() as db:
            keyword = keywords.find(db, name).id
            return view.described(keywords.members(db, keyword)), view.described(
                keywords.rejections(db, keyword)
            )

    def _texts(self, view: View, phrases: Sequence[str]) -> Floats | None:
        if not phrases:
            return None
        if not view.ready_index.text_space("images"):
            raise ConflictError(
                "This library cannot be searched by words yet. Wait for indexing to add them, "
                "or run `picsom words`."
            )
        return embed_texts(phrases, self._context.runtime) - text_centre()

    def _region(self, view: View, row: int, mark: MarkEntry, with_crop: bool) -> Region:
        index = view.ready_index
        if mark.upload:
            described = self.described(view, mark, None)
            image, segmentation = _probe(index, described), described.segmentation
        else:
            image, segmentation = _stored_probe(index, row), view.image_rows.segmentation(row)
        crop = _probe(index, self.described(view, mark, mark.box)) if mark.box and with_crop else None
        return Region(bool(mark.relevant), image, _cover(segmentation, mark), crop)

    def described(self, view: View, mark: MarkEntry, box: Box | None) -> Described:
        spaces = tuple(view.ready_index.spaces)

        def compute() -> Described:
            profile = self._context.profile().limited_to(spaces)
            image = self._pixels(mark, CROPPING_SIDE if box else profile.decoded_side)
            if box:
                image = image.crop(geometry.in_pixels(box, *image.size))
            return describe([image], profile, self._context.runtime)[0]

        return self._cache.get((mark.image, mark.upload, box, view.manifest.described_with, spaces), compute)

    def _pixels(self, mark: MarkEntry, longest: int) -> Image.Image:
        if mark.upload is None:
            return self._context.picture(mark.image or 0, longest).image
        with self._context.catalogue.reading() as db:
            return decode(queries.upload(db, mark.upload), longest).image
