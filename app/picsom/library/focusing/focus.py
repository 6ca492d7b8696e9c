"""Trace each keyword to the parts of its images that it names."""

from collections.abc import Collection, Sequence
from typing import get_args

import numpy as np

from picsom.arrays import Bools, Ints
from picsom.errors import ConflictError, InputError
from picsom.files.keywords import clean_keyword
from picsom.indexing.describing import network, shrunk
from picsom.library import geometry
from picsom.library.browsing.images import EVERYTHING
from picsom.library.browsing.maps import space_key
from picsom.library.cache import ResultCache
from picsom.library.context import LibraryContext
from picsom.library.focusing.fitting import Fit, background_rows, fit, member_rows, revisions
from picsom.library.focusing.masks import Masks
from picsom.library.focusing.suggestions import suggested
from picsom.library.focusing.types import (
    DEFAULTS,
    Focused,
    FocusOptions,
    FocusOrder,
    ScoredSegment,
    Suggestion,
    Verdict,
    Visibility,
)
from picsom.library.focusing.verdicts import Verdicts
from picsom.library.listing import Page, page_of
from picsom.library.queries.queries import Queries
from picsom.library.queries.types import Method, QueryOptions
from picsom.library.view import View
from picsom.limits import MEGABYTE
from picsom.relevance.focusing import RefinedFocuser, Superpixels, Surfaces, network_space, surfaces
from picsom.storage import history, images, keywords
from picsom.storage.history import Change
from picsom.storage.images import Filter

MOST_SUGGESTIONS = 200
SHAPING_PATCHES = 784
SHAPING_DECODED_SIDE = 512
MASK_SIDE = 400
SUPERPIXEL_CACHE_BYTES = 64 * MEGABYTE


class Focus:
    def __init__(self, context: LibraryContext, queries: Queries) -> None:
        self._context = context
        self._catalogue = context.catalogue
        self._queries = queries
        self._verdicts = Verdicts()
        self._superpixel_cache = ResultCache(SUPERPIXEL_CACHE_BYTES)
        self.masks = Masks(context, self.region)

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
        """The keyword's images, best first, each with its best ``segments``, or with all for None."""
        view = self._context.view()
        if (fitted := self._fit(view, keyword, options)) is None:
            return Page(0, [])
        with self._catalogue.reading() as db:
            rows = fitted.rows[view.allowed(db, narrow)[fitted.rows]]
        rows = rows[~np.isin(view.numbers[rows], list(without))]
        rows = rows[::-1] if order == "doubtful" else rows
        return Page(len(rows), self._focused(view, fitted, rows[offset:][:limit], segments))

    def of(self, keyword: str, image: str, options: FocusOptions = DEFAULTS) -> Focused:
        """All of one image's segments. In an image without the keyword, this is where it would be."""
        view = self._context.view()
        rows = np.array([view.row(self._context.number(image))])
        return self._focused(view, self._required_fit(view, keyword, options), rows, None)[0]

    def region(self, keyword: str, image: str, options: FocusOptions = DEFAULTS) -> Bools:
        """Where the keyword is, as a mask in the image's proportions.

        The refined method shapes it to the image's edges, where the library's profile has a network.
        """
        view, number = self._context.view(), self._context.number(image)
        index, row = view.ready_index, view.row(number)
        focuser = self._required_fit(view, keyword, options).focuser
        labels = view.image_rows.segmentation(row).labels
        if isinstance(focuser, RefinedFocuser) and (key := network_space(index)):
            superpixels = self._superpixel_cache.get(image, lambda: self._superpixels(number, key.descriptor))
            return focuser.shaped(index, key, row, labels, superpixels)
        return focuser(index, np.array([row])).leaves[0][labels]

    def mask(self, keyword: str, image: str, options: FocusOptions = DEFAULTS) -> bytes:
        """The region as a grey PNG: 255 inside."""
        return geometry.mask_png(self.region(keyword, image, options))

    def visibility(self, keyword: str) -> Visibility:
        self._fit(self._context.view(), keyword, DEFAULTS)
        return Visibility(True, "Its pictures have something in common.", overruled=False)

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
        view = self._context.view()
        if (fitted := self._fit(view, keyword, DEFAULTS)) is None:
            return Page(0, [])
        options = QueryOptions(keyword=clean_keyword(keyword), page_size=MOST_SUGGESTIONS, filter=narrow)
        found = self._queries.search(options=options).results
        with self._catalogue.reading() as db:
            return page_of(suggested(view, db, fitted, found), limit, offset)

    def surfaces(self, keyword: str, space: str, level: int, options: FocusOptions = DEFAULTS) -> Surfaces:
        """The ``picsom`` method's densities on one level of a segment map, 0 being the top."""
        view = self._context.view()
        key = space_key(view.ready_index, space, level)
        if key.kind != "segments":
            raise InputError(f"Keywords are focused on maps of segments, and {space} is not one.")
        with self._catalogue.reading() as db:
            rows = member_rows(view, db, keywords.find(db, clean_keyword(keyword)).id)
            background = background_rows(view, db, rows, options)
        return surfaces(view.ready_index, key, rows, background, options.background_weight, level)

    def _fit(self, view: View, keyword: str, options: FocusOptions) -> Fit | None:
        """None when no image has the keyword. A fit is kept until an edit touches what it was made from."""
        if options.method not in get_args(Method):
            raise InputError(f"There is no method {options.method!r}. Choose refined or picsom.")
        if options.method == "refined" and options != DEFAULTS:
            raise InputError("Background, λ, descriptors and propagation are settings of the picsom method.")
        with self._catalogue.reading() as db:
            found = keywords.find(db, clean_keyword(keyword))
            stamp = view.cache.get(
                ("focus stamp", found.id, options, keywords.revision(db)),
                lambda: revisions(view, db, found.id, options),
            )
        return view.cache.get(
            ("focus", found.id, options, stamp),
            lambda: fit(self._context, view, self._verdicts, found.id, options),
        )

    def _required_fit(self, view: View, keyword: str, options: FocusOptions) -> Fit:
        if (fitted := self._fit(view, keyword, options)) is None:
            raise ConflictError(f"No indexed image has the keyword {keyword!r}.")
        return fitted

    def _superpixels(self, number: int, name: str) -> Superpixels:
        picture = self._context.picture(number, SHAPING_DECODED_SIDE).image
        tokens = network(name, self._context.runtime).embed(np.asarray(picture), SHAPING_PATCHES).tokens
        return Superpixels.cut(np.array(shrunk(picture, MASK_SIDE)), tokens)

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
                confidence=float(focus.segments[place].max().clip(0, 1)),
                segments=[
                    ScoredSegment(node, float(focus.segments[place, node]))
                    for node in focus.ranked(place)[:segments].tolist()
                ],
                leaves=np.flatnonzero(focus.leaves[place]).tolist(),
                verdicts=[
                    Verdict(v.node, v.accepted)
                    for v in fitted.verdicts.get(int(rows[place]), [])
                    if v.node is not None
                ],
            )
            for place, number in enumerate(numbers)
        ]
