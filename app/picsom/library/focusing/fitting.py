"""Fit either focusing method to a keyword, and keep the fit for as long as what it was made from stands."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Floats, Ints
from picsom.errors import ConflictError, InputError
from picsom.indexing.describing import embed_texts
from picsom.library.context import LibraryContext
from picsom.library.focusing.training import OWN_IMAGES, keywords_on, member_rows, training_set
from picsom.library.focusing.types import DEFAULTS, FocusOptions, FocusOrder, Visibility
from picsom.library.focusing.verdicts import Judged, Verdicts, signs
from picsom.library.queries.types import Method
from picsom.library.view import View
from picsom.models import ModelError
from picsom.relevance.focusing import (
    Finding,
    Focuser,
    KeywordSample,
    PaperFocuser,
    PaperSettings,
    RefinedFocuser,
    rest_of_library,
)
from picsom.relevance.focusing.names import as_phrase
from picsom.relevance.sampling import sample
from picsom.storage import keywords, visibility

MOST_RANKED_BY_VECTORS = 4096
ROWS_AT_ONCE = 512
REASONS = {
    Finding.NAMED: "Its name tells what to look for, and its pictures bear that out.",
    Finding.LEARNT: "What it names is learnt from what its pictures have in common.",
    Finding.WEAK: "Its pictures have little in common, so its outlines are guesses.",
    Finding.CONTEXT: "Its name reads like an event, a date, a place, a credit or a note.",
    Finding.FEATURELESS: "Its pictures have nothing in common beyond their other keywords.",
}
OVERRULED = {
    True: "You said that it names something in its pictures.",
    False: "You said that it names nothing in its pictures.",
}
log = logging.getLogger("picsom")


@dataclass(frozen=True)
class Fit:
    focuser: Focuser
    ranker: Focuser
    """Its strengths order the images."""
    rows: Ints
    """The keyword's images, best first."""
    verdicts: dict[int, list[Judged]]
    visibility: Visibility
    key: tuple[object, ...]
    """Equal for fits that give the same."""

    def ordered(self, view: View, order: FocusOrder) -> Ints:
        """Of very many images, only the weakest are put in order of confidence."""
        if order == "best":
            return self.rows

        def by_confidence() -> Ints:
            index, rows = view.ready_index, self.rows[::-1].copy()
            weakest = rows[:MOST_RANKED_BY_VECTORS]
            confidence = _in_batches(lambda batch: self.focuser(index, batch).confidence, weakest)
            rows[: len(weakest)] = weakest[np.argsort(confidence, kind="stable")]
            return rows

        return view.cache.get(("doubtful", self.key), by_confidence)


class Fitter:
    def __init__(self, context: LibraryContext, verdicts: Verdicts) -> None:
        self._context, self._catalogue, self._verdicts = context, context.catalogue, verdicts

    def fit(self, view: View, name: str, options: FocusOptions) -> Fit | None:
        """None when no image has the keyword."""
        if options.method not in get_args(Method):
            raise InputError(f"There is no method {options.method!r}. Choose refined or picsom.")
        if options.method == "refined" and options != DEFAULTS:
            raise InputError("Background, λ, descriptors and propagation are settings of the picsom method.")
        with self._catalogue.reading() as db:
            keyword = keywords.find(db, name).id
            key = "focus", keyword, options, keywords.revision(db)
        return view.cache.get(key, lambda: self._fit(view, keyword, options, key))

    def required(self, view: View, name: str, options: FocusOptions) -> Fit:
        if (fitted := self.fit(view, name, options)) is None:
            raise ConflictError(f"No indexed picture has the keyword {name!r}.")
        return fitted

    def training_set(self, view: View, keyword: int, judged: dict[int, list[Judged]]) -> KeywordSample:
        verdicts = {row: signs(verdicts) for row, verdicts in judged.items()}
        with self._catalogue.frozen() as db:
            training = training_set(view, db, keyword, verdicts, visibility.overrides(db))
        vectors = self.text_vectors(view, [path[-1] for path in training.names.paths])
        return replace(training, names=replace(training.names, vectors=vectors))

    def text_vectors(self, view: View, names: Sequence[str]) -> Floats | None:
        """None where the library has no words. A name without any, such as "***", gets zeros."""
        if not (key := view.ready_index.text_space("segments")):
            return None
        phrases = [as_phrase(name) for name in names]
        has_words = [any(map(str.isalnum, phrase)) for phrase in phrases]
        vectors = np.zeros((len(names), len(view.ready_index.spaces[key].reduction.mean)), np.float32)
        try:
            vectors[has_words] = embed_texts(
                np.array(phrases, object)[has_words].tolist(), self._context.runtime
            )
        except ModelError as error:
            log.warning("Focusing does without the keywords' names. %s", error)
            return None
        return vectors

    def _fit(self, view: View, keyword: int, options: FocusOptions, key: tuple[object, ...]) -> Fit | None:
        index = view.ready_index
        with self._catalogue.reading() as db:
            rows = member_rows(view, db, keyword)
            if not len(rows):
                return None
            judged, said = self._verdicts.read(view, db, keyword, rows), visibility.overrides(db).get(keyword)
            revision = keywords.revisions(db, [keyword])
            background = background_rows(view, db, rows, options) if options.method == "picsom" else None
        focuser: Focuser
        if background is not None:
            settings = PaperSettings(options.background_weight, options.descriptors, options.propagate)
            focuser, finding, source = (
                PaperFocuser.fit(index, rows, background, settings),
                Finding.LEARNT,
                key,
            )
        else:
            training = self.training_set(view, keyword, judged)
            source = "refined", _digest(training)
            focuser = view.cache.get(source, lambda: self._refined(view, training))
            # Whoever points at parts has seen something there.
            finding = Finding.LEARNT if judged and focuser.finding == Finding.FEATURELESS else focuser.finding

        def ranking() -> tuple[Focuser, Ints]:
            ranker = focuser
            if isinstance(focuser, RefinedFocuser) and len(rows) > MOST_RANKED_BY_VECTORS:
                ranker = focuser.on_maps(index, sample(index, rows, OWN_IMAGES))
            strengths = _in_batches(lambda batch: ranker.strengths(index, batch), rows)
            return ranker, rows[index.best_first(rows, strengths)]

        seen = (
            Visibility(finding.is_visible, REASONS[finding], False)
            if said is None
            else Visibility(said, OVERRULED[said], True)
        )
        return Fit(focuser, *view.cache.get(("ranking", source, revision), ranking), judged, seen, key)

    def _refined(self, view: View, training: KeywordSample) -> RefinedFocuser:
        subject = training.modelled[0]

        def look_up(rows: Ints) -> list[list[int]]:
            with self._catalogue.reading() as db:
                return keywords_on(view, db, rows, subject)

        return RefinedFocuser.fit(view.ready_index, training, look_up)


def background_rows(view: View, db: Connection, rows: Ints, options: FocusOptions) -> Ints:
    rest = rest_of_library(view.ready_index, rows)
    if options.background is None:
        return rest
    chosen = rest[view.allowed(db, options.background)[rest]]
    if not len(chosen):
        raise InputError("The chosen background holds no picture without the keyword.")
    return chosen


def _digest(training: KeywordSample) -> bytes:
    verdicts = [(row, signs.tobytes()) for row, signs in training.verdicts.items()]
    names = training.names.paths, training.names.vectors is None
    made_from = (
        training.rows.tobytes(),
        training.keywords,
        training.modelled,
        names,
        verdicts,
        sorted(training.shown),
    )
    return hashlib.sha256(repr(made_from).encode()).digest()


def _in_batches(compute: Callable[[Ints], Floats], rows: Ints) -> Floats:
    return np.concatenate([compute(batch) for batch in np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)])
