"""Fit either focusing method to a keyword, on a bounded sample of the library."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Ints
from picsom.errors import InputError
from picsom.library.context import LibraryContext
from picsom.library.focusing.types import FocusOptions
from picsom.library.focusing.verdicts import Judged, Verdicts, signs
from picsom.library.view import View
from picsom.relevance.focusing import (
    Focuser,
    PaperFocuser,
    PaperSettings,
    RefinedFocuser,
    Target,
    rest_of_library,
)
from picsom.relevance.sampling import sample
from picsom.storage import keywords

OWN_IMAGES = 256
OTHER_KEYWORDS = 32
IMAGES_OF_OTHER_KEYWORDS = 320
LIBRARY_IMAGES = 512
MOST_RANKED_BY_VECTORS = 4096
ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Fit:
    focuser: Focuser
    ranker: Focuser
    """Its strengths order the images."""
    rows: Ints
    """The keyword's images, best first."""
    verdicts: dict[int, list[Judged]]


def member_rows(view: View, db: Connection, keyword: int) -> Ints:
    def read() -> Ints:
        rows = view.described(keywords.members(db, keyword))
        return rows[view.live[rows]]

    return view.cache.get(("members", keywords.revisions(db, [keyword])), read)


def library_sample(view: View) -> Ints:
    return view.cache.get(
        "library sample", lambda: sample(view.ready_index, np.flatnonzero(view.live), LIBRARY_IMAGES)
    )


def background_rows(view: View, db: Connection, rows: Ints, options: FocusOptions) -> Ints:
    rest = rest_of_library(view.ready_index, rows)
    if options.background is None:
        return rest
    chosen = rest[view.allowed(db, options.background)[rest]]
    if not len(chosen):
        raise InputError("The chosen background holds no image without the keyword.")
    return chosen


def revisions(view: View, db: Connection, keyword: int, options: FocusOptions) -> tuple[tuple[int, int], ...]:
    """Changes whenever an edit touches the keyword, or the keywords that it is set against."""
    if options.method == "refined":
        own = sample(view.ready_index, member_rows(view, db, keyword), OWN_IMAGES)
        against = _commonest(keywords_on(view, db, own))
    else:
        names = (*options.background.keywords, *options.background.without) if options.background else ()
        against = [keywords.find(db, name).id for name in names]
    return keywords.revisions(db, [keyword, *against])


def fit(
    context: LibraryContext, view: View, verdicts: Verdicts, keyword: int, options: FocusOptions
) -> Fit | None:
    """None when no image has the keyword."""
    index = view.ready_index
    focuser: Focuser
    with context.catalogue.reading() as db:
        rows = member_rows(view, db, keyword)
        if not len(rows):
            return None
        judged = verdicts.read(view, db, keyword, rows)
        if options.method == "picsom":
            settings = PaperSettings(options.background_weight, options.descriptors, options.propagate)
            focuser = PaperFocuser.fit(index, rows, background_rows(view, db, rows, options), settings)
        else:
            training_set = _training_set(view, db, keyword, rows, list(judged))
    if options.method == "refined":
        focuser = RefinedFocuser.fit(index, *training_set, _target(context, view, keyword, judged))
    ranker: Focuser = focuser
    if isinstance(focuser, RefinedFocuser) and len(rows) > MOST_RANKED_BY_VECTORS:
        ranker = focuser.on_maps(index, sample(index, rows, OWN_IMAGES))
    batches = np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)
    strengths = np.concatenate([ranker.strengths(index, batch) for batch in batches])
    return Fit(focuser, ranker, rows[index.best_first(rows, strengths)], judged)


def _target(context: LibraryContext, view: View, keyword: int, judged: dict[int, list[Judged]]) -> Target:
    def look_up(rows: Ints) -> list[list[int]]:
        with context.catalogue.reading() as db:
            return keywords_on(view, db, rows)

    return Target(keyword, look_up, {row: signs(verdicts) for row, verdicts in judged.items()})


def keywords_on(view: View, db: Connection, rows: Ints) -> list[list[int]]:
    numbers = view.numbers[rows].tolist()
    listed = keywords.listed_on(db, numbers)
    return [[keyword.id for keyword in listed[number]] for number in numbers]


def _commonest(listed: list[list[int]]) -> list[int]:
    return [keyword for keyword, _ in Counter(chain.from_iterable(listed)).most_common(OTHER_KEYWORDS)]


def _training_set(
    view: View, db: Connection, keyword: int, rows: Ints, judged: list[int]
) -> tuple[Ints, list[list[int]]]:
    """Rows to learn from, and their keywords.

    They are the keyword's own images; its rivals' images without it, which tell them apart;
    and other keywords' and the library's at large, which teach the background.
    """
    index = view.ready_index
    own = np.union1d(sample(index, rows, OWN_IMAGES), np.array(judged[-OWN_IMAGES:], np.intp))
    on_own = keywords_on(view, db, own)
    rivals = [other for other in _commonest(on_own) if other != keyword]
    others = list(dict.fromkeys([*rivals, *keywords.first_in_use(db, OTHER_KEYWORDS)]))[:OTHER_KEYWORDS]
    each = min(IMAGES_OF_OTHER_KEYWORDS // max(len(others), 1), OWN_IMAGES // 4)
    without = {
        other: keywords.members_without(db, other, keyword, each) for other in others if other != keyword
    }
    rest = np.union1d(view.described(chain.from_iterable(without.values())), library_sample(view))
    rest = rest[view.live[rest] & ~np.isin(rest, rows)]

    # A parent keyword is on its images without being listed there. It names what its children name,
    # so they must not compete with it; they are the keywords that are never seen without it.
    is_parent = any(keyword not in ids for ids in on_own)
    unseen_apart = set(chain.from_iterable(on_own)) - {other for other in without if without[other]}
    same = unseen_apart if is_parent else {keyword}
    on_own = [[keyword, *(other for other in ids if other not in same)] for ids in on_own]
    return np.concatenate([own, rest]), on_own + keywords_on(view, db, rest)
