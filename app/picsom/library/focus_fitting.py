"""Fit either focusing method to a keyword, on a bounded sample of the library."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Floats, Ints
from picsom.errors import InputError
from picsom.library.archive import Archive, View
from picsom.library.focus_types import FocusOptions
from picsom.library.focus_verdicts import Judged, read_verdicts, signs
from picsom.relevance.focusing import (
    Focuser,
    PaperFocuser,
    PaperSettings,
    RefinedFocuser,
    Subject,
    rest_of_library,
    sample,
)
from picsom.storage import keywords

OWN_IMAGES = 256
OTHER_IMAGES = 768
OTHER_KEYWORDS = 64
IMAGES_OF_OTHER_KEYWORD = 48
ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Fit:
    focuser: Focuser
    rows: Ints
    """The keyword's images, best first."""
    verdicts: dict[int, list[Judged]]


def member_rows(view: View, db: Connection, keyword: int) -> Ints:
    rows = view.described(keywords.members(db, keyword))
    return rows[view.live[rows]]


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
        against = _rivals(view, db, keyword)
    else:
        names = (*options.background.keywords, *options.background.without) if options.background else ()
        against = [keywords.find(db, name).id for name in names]
    return keywords.revisions(db, [keyword, *against])


def _rivals(view: View, db: Connection, keyword: int) -> list[int]:
    """The keywords on a sample of the keyword's images, the commonest first."""
    rows = sample(view.ready_index, member_rows(view, db, keyword), OWN_IMAGES)
    counts = Counter(chain.from_iterable(_keywords_on(view, db, rows)))
    return [other for other, _ in counts.most_common(OTHER_KEYWORDS)]


def fit(archive: Archive, view: View, keyword: int, options: FocusOptions) -> Fit | None:
    """None when no image has the keyword."""
    index = view.ready_index
    focuser: Focuser
    with archive.catalogue.reading() as db:
        rows = member_rows(view, db, keyword)
        if not len(rows):
            return None
        verdicts = read_verdicts(view, db, keyword, rows)
        if options.method == "picsom":
            settings = PaperSettings(options.background_weight, options.descriptors, options.propagate)
            focuser = PaperFocuser.fit(index, rows, background_rows(view, db, rows, options), settings)
        else:
            sampled = _training_rows(view, db, keyword, rows, list(verdicts))
            marked = {row: signs(judged) for row, judged in verdicts.items()}
            focuser = RefinedFocuser.fit(index, sampled, _subject(archive, view, keyword, rows, marked))
    batches = np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)
    strengths = np.concatenate([focuser.strengths(index, batch) for batch in batches])
    return Fit(focuser, rows[index.best_first(rows, strengths)], verdicts)


def _subject(archive: Archive, view: View, keyword: int, rows: Ints, verdicts: dict[int, Floats]) -> Subject:
    def keywords_on(asked: Ints) -> list[list[int]]:
        with archive.catalogue.reading() as db:
            listed = _keywords_on(view, db, asked)
        # The parent of a listed keyword names the same thing, so it competes only when it is the subject.
        return [
            list({*ids, keyword}) if is_member else ids
            for ids, is_member in zip(listed, np.isin(asked, rows), strict=True)
        ]

    return Subject(keyword, keywords_on, verdicts)


def _keywords_on(view: View, db: Connection, rows: Ints) -> list[list[int]]:
    numbers = view.numbers[rows].tolist()
    listed = keywords.listed_on(db, numbers)
    return [[keyword.id for keyword in listed[number]] for number in numbers]


def _training_rows(view: View, db: Connection, keyword: int, rows: Ints, judged: list[int]) -> Ints:
    """The keyword's own images, then its rivals', then other keywords', which teach the background."""
    index = view.ready_index
    own = np.union1d(sample(index, rows, OWN_IMAGES), np.array(judged[-OWN_IMAGES:], np.intp))
    others: set[int] = set()
    for other in dict.fromkeys([*_rivals(view, db, keyword), *keywords.first_in_use(db, OTHER_KEYWORDS)]):
        if len(others) < OTHER_IMAGES:
            found = view.described(keywords.members_without(db, other, keyword, IMAGES_OF_OTHER_KEYWORD))
            others.update(found[view.live[found]].tolist())
    together = np.array([*own, *others], np.intp)
    return together[np.argsort(index.hashes[together])]
