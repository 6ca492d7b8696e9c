"""Trace each keyword to the parts of its images that it names."""

from collections.abc import Collection, Sequence

import numpy as np

from picsom.arrays import Bools, Ints
from picsom.errors import InputError
from picsom.library import geometry
from picsom.library.browsing.images import EVERYTHING
from picsom.library.browsing.maps import space_key
from picsom.library.context import LibraryContext
from picsom.library.focusing.covers import cover
from picsom.library.focusing.fitting import Fit, Fitter, background_rows
from picsom.library.focusing.masks import Masks
from picsom.library.focusing.training import member_rows
from picsom.library.focusing.types import (
    DEFAULTS,
    Focused,
    FocusOptions,
    FocusOrder,
    ScoredSegment,
    Verdict,
    Visibility,
)
from picsom.library.focusing.verdicts import Verdicts
from picsom.library.listing import Page
from picsom.library.review.review import Review
from picsom.library.review.types import Scope, Suggestion
from picsom.library.view import View
from picsom.relevance.focusing import Surfaces, surfaces
from picsom.storage import history, images, keywords
from picsom.storage.history import Change
from picsom.storage.images import Filter

LEAST_SUGGESTED = 0.1


class Focus:
    def __init__(self, context: LibraryContext, review: Review) -> None:
        self._context = context
        self._catalogue = context.catalogue
        self._review = review
        self._verdicts = Verdicts()
        self._fitter = Fitter(context, self._verdicts)
        self.masks = Masks(context, self._fitter)

    def ranked(
        self,
        keyword: str,
        options: FocusOptions = DEFAULTS,
        limit: int | None = None,
        offset: int = 0,
        segments: int | None = 5,
        narrow: Filter = EVERYTHING,
        order: FocusOrder = "best",
        without: Collection[int] = (),
    ) -> Page[Focused]:
        """The keyword's images, each with its best ``segments``, or with all for None.

        They come best first, or in the ``doubtful`` order least sure first. ``without`` holds image numbers.
        """
        view = self._context.view()
        if (fitted := self._fitter.fit(view, keyword, options)) is None:
            return Page(0, [])
        rows = fitted.ordered(view, order)
        with self._catalogue.reading() as db:
            rows = rows[view.allowed(db, narrow)[rows]]
        rows = rows[~np.isin(view.numbers[rows], list(without))]
        return Page(len(rows), self._focused(view, fitted, rows[offset:][:limit], segments))

    def of(self, keyword: str, image: str, options: FocusOptions = DEFAULTS) -> Focused:
        """All of one image's segments. In an image without the keyword, this is where it would be."""
        view = self._context.view()
        rows = np.array([view.row(self._context.number(image))])
        return self._focused(view, self._fitter.required(view, keyword, options), rows, None)[0]

    def region(self, keyword: str, image: str, options: FocusOptions = DEFAULTS) -> Bools:
        """Where the keyword is, as a mask in the image's proportions."""
        return self.masks.of(keyword, image, options).region

    def mask(self, keyword: str, image: str, options: FocusOptions = DEFAULTS) -> bytes:
        """The region as a grey PNG: 255 inside."""
        return geometry.mask_png(self.region(keyword, image, options))

    def cover(self, keyword: str) -> bytes:
        """A small JPEG of the thing that the keyword names."""
        view = self._context.view()
        return cover(view, self._fitter.required(view, keyword, DEFAULTS))

    def visibility(self, keyword: str) -> Visibility:
        """A keyword that names nothing visible has empty masks, and takes no part from another."""
        fitted = self._fitter.fit(self._context.view(), keyword, DEFAULTS)
        return fitted.visibility if fitted else Visibility(True, "No picture has it yet.", overruled=False)

    def judge(
        self, keyword: str, image: str, node: int | Sequence[int], accepted: bool | None
    ) -> Change | None:
        """Say whether the keyword names a segment, or several; None takes it back. Focusing learns it."""
        view = self._context.view()
        row = view.row(self._context.number(image))
        with history.recording(self._catalogue) as change:
            self._verdicts.give(view, change, keyword, row, np.atleast_1d(node).tolist(), accepted)
        return change.entry

    def suggestions(
        self, keyword: str, limit: int | None = None, offset: int = 0, narrow: Filter = EVERYTHING
    ) -> Page[Suggestion]:
        """Images that probably lack the keyword by oversight. Removing it from one rejects it for good."""
        return self._review.likely(Scope(keyword, filter=narrow), LEAST_SUGGESTED, limit, offset)

    def surfaces(self, keyword: str, space: str, level: int, options: FocusOptions = DEFAULTS) -> Surfaces:
        """The ``picsom`` method's densities on one level of a segment map, 0 being the top."""
        view = self._context.view()
        key = space_key(view.ready_index, space, level)
        if key.kind != "segments":
            raise InputError(f"Keywords are focused on maps of segments, and {space} is not one.")
        with self._catalogue.reading() as db:
            rows = member_rows(view, db, keywords.find(db, keyword).id)
            background = background_rows(view, db, rows, options)
        return surfaces(view.ready_index, key, rows, background, options.background_weight, level)

    def _focused(self, view: View, fitted: Fit, rows: Ints, segments: int | None) -> list[Focused]:
        focus = fitted.focuser(view.ready_index, rows)
        strengths = fitted.ranker.strengths(view.ready_index, rows).tolist()
        numbers = view.numbers[rows].tolist()
        with self._catalogue.reading() as db:
            records = images.records(db, numbers)
        return [
            Focused(
                image=records[number].id,
                width=records[number].width,
                height=records[number].height,
                score=strengths[place],
                confidence=float(focus.confidence[place]),
                segments=[
                    ScoredSegment(node, float(focus.segments[place, node]))
                    for node in focus.ranked(place)[:segments].tolist()
                ],
                leaves=np.flatnonzero(focus.leaves[place] & fitted.visibility.visible).tolist(),
                verdicts=[
                    Verdict(v.node, v.accepted)
                    for v in fitted.verdicts.get(int(rows[place]), [])
                    if v.node is not None
                ],
            )
            for place, number in enumerate(numbers)
        ]
