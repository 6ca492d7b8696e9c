"""The refined method: a keyword is where it beats the image's other keywords and the background."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.focusing.competition import (
    Cues,
    chances,
    compete,
    decided,
    expected_overlap,
    relative_text,
)
from picsom.relevance.focusing.fitting import Learnt, TaggedParts, fit_models, indicators, unmixing
from picsom.relevance.focusing.focus import SegmentScores
from picsom.relevance.focusing.hierarchy import node_sums
from picsom.relevance.focusing.names import Names
from picsom.relevance.focusing.paper import PaperFocuser
from picsom.relevance.focusing.parts import Parts
from picsom.relevance.focusing.screening import Finding, screen
from picsom.relevance.focusing.shaping import Brief
from picsom.relevance.focusing.synonyms import synonyms
from picsom.relevance.focusing.weights import COARSE
from picsom.relevance.index import Index, Space

MOST_SLOTS = 12
"""Keywords that compete in one image."""
TAGGED_LOG_ODDS, UNTAGGED_LOG_ODDS = 5.0, -1.0
"""That an image shows the keyword, before looking."""
SURELY_PRESENT = 0.9
"""An image that outscores this share of those without the keyword shows it."""
TEXT_DEVIATION = 2.0
"""Leaves' text scores are standardised, and then brought to about the spread that patches' have."""

Keywords = Sequence[Sequence[int]]
"""Those of each of some rows."""


@dataclass(frozen=True)
class KeywordSample:
    """Some of one keyword's images, and some others. That keyword is the subject."""

    rows: Ints
    keywords: Keywords
    modelled: list[int]
    """The subject, and then the keywords that may compete with it, the likeliest first."""
    names: Names
    """Of the modelled keywords."""
    verdicts: Mapping[int, Floats]
    """By row, (leaves,): from 1 where the user said yes to −1 where no, and 0 elsewhere."""
    shown: frozenset[int] = frozenset()
    """The keywords that the user says are visible, whatever the screening finds."""


@dataclass(frozen=True)
class RefinedFocuser:
    finding: Finding
    """What the screening made of the subject."""
    places: Mapping[int, int]
    """Each competing keyword's place in the models. The subject's is 0."""
    learnt: Learnt
    cues: Floats | None
    """(places + 1, dimensions): for each keyword, a direction among the leaves' text vectors."""
    phrases: Floats | None
    """(places, dimensions): the same among the text network's own vectors."""
    floors: tuple[float, float]
    """The strength below which an image does not show the subject: if it is tagged so, and if not."""
    verdicts: Mapping[int, Floats]
    keywords_on: Callable[[Ints], Keywords]

    @classmethod
    def fit(
        cls,
        index: Index,
        training: KeywordSample,
        keywords_on: Callable[[Ints], Keywords],
    ) -> "RefinedFocuser":
        """``keywords_on`` looks up the keywords of any rows, with the subject on those of its descendants."""
        rows, modelled, parts = training.rows, training.modelled, Parts.stored(index, training.rows)
        every_slot = slots_of(training.keywords, _places(modelled), len(modelled))
        present = indicators(every_slot, len(modelled) + 1)[:, :-1]
        text = _Text.of(index, training, parts, present)
        findings = screen(training.names, present, parts, text.best_of_names() if text else None)
        is_named = np.array([finding == Finding.NAMED for finding in findings])
        kinds = training.names.kinds()
        things = (is_named * (kinds.thing_not_stuff if kinds else 0)).astype(np.float32)
        cues, phrases, scores = text.cues(is_named) if text else (None, None, None)
        verdicts = _verdicts_on(index, training.verdicts, rows)

        def learn(kept: Ints) -> tuple[TaggedParts, Learnt]:
            slots = slots_of(training.keywords, _places(np.take(modelled, kept).tolist()), MOST_SLOTS)
            is_tagged = slots.min(1) < len(kept)
            tagged, slots = parts[is_tagged], slots[is_tagged]
            in_slots = (
                None
                if scores is None
                else text_in_slots(tagged, scores[is_tagged], np.append(kept, 0)[slots])
            )
            examples = TaggedParts(tagged, slots, in_slots, verdicts[is_tagged])
            return examples, fit_models(examples, parts[~is_tagged], things[kept], COARSE)

        # A keyword that is known by its name yields only to others that are: a tag cannot rob it.
        competing = (Finding.NAMED,) if is_named[0] else (Finding.NAMED, Finding.LEARNT)
        kept = np.flatnonzero(
            [
                place == 0 or finding in competing or keyword in training.shown
                for place, (keyword, finding) in enumerate(zip(modelled, findings, strict=True))
            ]
        )
        examples, learnt = learn(kept)
        if not is_named[0] and len(same := synonyms(learnt.models, examples.parts, examples.slots)):
            examples, learnt = learn(kept := np.delete(kept, same))

        without = (parts.vectors @ learnt.models.directions[0]).max(1)[present[:, 0] == 0]
        within = learnt.held_out[examples.slots[:, 0] == 0]
        return cls(
            findings[0],
            _places(np.take(modelled, kept).tolist()),
            learnt,
            None if cues is None else cues[np.append(kept, 0)],
            None if phrases is None else phrases[kept],
            (_floor(within, without, TAGGED_LOG_ODDS), _floor(within, without, UNTAGGED_LOG_ODDS)),
            training.verdicts,
            keywords_on,
        )

    def __call__(self, index: Index, rows: Ints) -> SegmentScores:
        parts, verdicts = Parts.stored(index, rows), _verdicts_on(index, self.verdicts, rows)
        slots, floors = self._slots_and_floors(rows, verdicts)
        space, models = _text_space(index), self.learnt.models[slots]
        text: Floats | float = 0.0
        if space and self.cues is not None:
            text = text_in_slots(parts, np.tensordot(space.vectors(rows), self.cues.T, 1), slots)
        cues = Cues.of(parts, models.directions, self.learnt.foreground, text)
        chance = chances(compete(parts, cues, models, COARSE), COARSE)
        strengths = (parts.vectors @ self.learnt.models.directions[0]).max(1, where=verdicts >= 0, initial=0)
        chance = decided(chance, strengths >= floors, verdicts)
        leaves = chance > 0.5
        # A node scores its overlap with the mask, and the chances order those that miss it.
        claimed = (leaves + chance) / 2 * parts.areas
        inside = node_sums(index, rows, claimed)
        overlaps = inside / (index.areas[rows] + claimed.sum(1, keepdims=True) - inside).clip(1e-9)
        segments = np.where(index.is_node(rows), overlaps, -np.inf)
        return SegmentScores(segments, leaves, expected_overlap(chance, parts.areas))

    def strengths(self, index: Index, rows: Ints) -> Floats:
        scores = Parts.stored(index, rows).vectors @ self.learnt.models.directions[0]
        return scores.max(1, where=index.is_leaf(rows), initial=-np.inf)

    def briefs(self, index: Index, rows: Ints) -> list[Brief]:
        """All that shaping needs to know of the subject in each image."""
        verdicts = _verdicts_on(index, self.verdicts, rows)
        briefs = []
        for slots, floor, signs in zip(*self._slots_and_floors(rows, verdicts), verdicts, strict=True):
            used = slots[slots < len(self.places)]
            phrases = None if self.phrases is None else self.phrases[used]
            is_named = self.finding == Finding.NAMED
            briefs.append(
                Brief(self.learnt.models[used], self.learnt.foreground, phrases, is_named, floor, signs)
            )
        return briefs

    def on_maps(self, index: Index, rows: Ints) -> PaperFocuser:
        """What the keyword won in ``rows`` against the rest of them, as surfaces: these read no vectors."""
        won = self(index, rows).leaves
        differences = {}
        for key, space in index.spaces_of("segments").items():
            grid, units = space.som.grids[-1], space.units_of(rows)[:, : index.leaves]
            used = index.is_object(key, rows)
            differences[key] = grid.low_pass(
                grid.density(units[used & won]) - grid.density(units[used & ~won])
            )
        return PaperFocuser(differences, propagate=False)

    def _slots_and_floors(self, rows: Ints, verdicts: Floats) -> tuple[Ints, Floats]:
        slots = slots_of(self.keywords_on(rows), self.places, MOST_SLOTS)
        # After a no, the tag may have meant the very part that was refused.
        floors = np.where((slots[:, 0] == 0) & (verdicts >= 0).all(1), *self.floors)
        slots[:, 0] = 0
        return slots, floors


@dataclass(frozen=True)
class _Text:
    """The training set in the text space."""

    space: Space
    leaves: Floats
    """(images, leaves, dimensions)"""
    used: Bools
    present: Floats
    names: Floats
    name_scores: Floats
    """(images, leaves, keywords)"""

    @classmethod
    def of(cls, index: Index, training: KeywordSample, parts: Parts, present: Floats) -> "_Text | None":
        space, names = _text_space(index), training.names.vectors
        if space is None or names is None or not (has := space.has(training.rows)).any():
            return None
        leaves = space.vectors(training.rows)
        scores = np.tensordot(leaves, space.reduction.direction(names).T, 1)
        return cls(space, leaves, (parts.areas > 0) & has[:, None], present, names, scores)

    def best_of_names(self) -> Floats:
        """(images, keywords). An image that is not in the space yet counts as an average one."""
        has = self.used[:, 0]
        best = self.name_scores.max(1)
        return np.where(has[:, None], best, best[has].mean(0))

    def cues(self, is_named: Bools) -> tuple[Floats, Floats, Floats]:
        """Each keyword's direction in the reduced space and in the network's, and the leaves' scores.

        A name that does not tell is replaced by the linear discriminant of the keyword's images.
        """
        reduction, scores = self.space.reduction, self.name_scores.copy()
        cues, phrases = reduction.direction(self.names), self.names.copy()
        if not is_named.all():
            sample = self.leaves[:, ::4][self.used[:, ::4]]
            covariance = sample.T @ sample / len(sample)
            covariance += np.eye(len(covariance), dtype=np.float32) * covariance.diagonal().mean()
            effects = unmixing(self.present)[~is_named] @ self.leaves.mean(1)
            cues[~is_named] = np.linalg.solve(covariance, effects.T).T
            scores[..., ~is_named] = np.tensordot(self.leaves, cues[~is_named].T, 1)
        gains = TEXT_DEVIATION / scores[self.used].std(0).clip(1e-9)
        cues *= gains[:, None]
        phrases[~is_named] = cues[~is_named] @ reduction.basis.T / 100
        return cues, phrases, scores * gains


def _text_space(index: Index) -> Space | None:
    key = index.text_space("segments")
    return index.spaces[key] if key else None


def text_in_slots(parts: Parts, scores: Floats, slots: Ints) -> Floats:
    """From scores (images, parts, keywords)."""
    in_slots = scores.transpose(0, 2, 1)[np.arange(len(slots))[:, None], slots]
    return relative_text(parts, parts.smooth(in_slots))


def _floor(within: Floats, without: Floats, log_odds: float) -> float:
    """Where presence becomes unlikely, if strengths with and without the keyword are two like Gaussians."""
    if len(without) < 2 or (gap := within.mean() - without.mean()) <= 0:
        return -np.inf
    boundary = within.mean() - gap / 2 - log_odds * max(within.var(), without.var()) / gap
    return float(min(boundary, np.quantile(without, SURELY_PRESENT)) if log_odds > 0 else boundary)


def _verdicts_on(index: Index, verdicts: Mapping[int, Floats], rows: Ints) -> Floats:
    signs = np.zeros((len(rows), index.leaves), np.float32)
    for place, row in enumerate(rows.tolist()):
        if (judged := verdicts.get(row)) is not None:
            signs[place, : len(judged)] = judged
    return signs


def _places(keywords: Sequence[int]) -> dict[int, int]:
    return {keyword: place for place, keyword in enumerate(keywords)}


def slots_of(keywords: Keywords, places: Mapping[int, int], most: int) -> Ints:
    """(images, slots): slot 0 is kept for the subject, and the likeliest rivals follow."""
    slots = np.full((len(keywords), most), len(places))
    for image, ids in enumerate(keywords):
        known = sorted(places[keyword] for keyword in ids if keyword in places)
        start = 0 if 0 in known else 1
        slots[image, start : start + len(known)] = known[: most - start]
    return slots[:, : np.nonzero(slots < len(places))[1].max(initial=0) + 1]
