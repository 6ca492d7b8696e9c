"""The refined method: a keyword is where it beats the image's other keywords and the background."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from picsom.arrays import Bools, Floats, Ints, Pixels
from picsom.relevance.borders import border_contact
from picsom.relevance.focusing.fitting import Models, fit_models
from picsom.relevance.focusing.focus import SegmentScores
from picsom.relevance.focusing.hierarchy import node_sums
from picsom.relevance.focusing.paper import PaperFocuser
from picsom.relevance.focusing.parts import Parts
from picsom.relevance.focusing.shaping import Superpixels
from picsom.relevance.focusing.synonyms import synonyms
from picsom.relevance.index import Index, SpaceKey

MOST_SLOTS = 16
"""Keywords that compete in one image."""
MOST_MODELS = 256

Keywords = Sequence[Sequence[int]]
"""Those of each of some rows."""


@dataclass(frozen=True)
class Target:
    """The keyword to focus, and what is known about it."""

    keyword: int
    keywords_on: Callable[[Ints], Keywords]
    """Looks up the keywords of some rows."""
    verdicts: Mapping[int, Floats]
    """By row, (leaves,): 1 where the user said yes, −1 where no, and 0 elsewhere."""

    def verdicts_on(self, index: Index, rows: Ints) -> Floats:
        verdicts = np.zeros((len(rows), index.leaves), np.float32)
        for place, row in enumerate(rows.tolist()):
            if (judged := self.verdicts.get(row)) is not None:
                verdicts[place, : len(judged)] = judged
        return verdicts


@dataclass(frozen=True)
class RefinedFocuser:
    target: Target
    places: Mapping[int, int]
    """Each keyword's row in the models. The subject's is 0."""
    models: Models

    @classmethod
    def fit(cls, index: Index, rows: Ints, keywords: Keywords, target: Target) -> "RefinedFocuser":
        """Learn from ``rows`` and their ``keywords``: some of the subject's images, and some others."""
        beside = Counter(chain.from_iterable(ids for ids in keywords if target.keyword in ids))
        anywhere = Counter(chain.from_iterable(keywords))
        commonest = (keyword for counts in (beside, anywhere) for keyword, _ in counts.most_common())
        modelled = list(dict.fromkeys([target.keyword, *commonest]))[:MOST_MODELS]
        known = set(modelled)
        is_tagged = np.array([not known.isdisjoint(ids) for ids in keywords])
        tagged, listed = rows[is_tagged], list(compress(keywords, is_tagged))
        parts, untagged = Parts.stored(index, tagged), Parts.stored(index, rows[~is_tagged])
        contact, verdicts = border_contact(index, tagged), target.verdicts_on(index, tagged)

        slots = _slots(listed, _places(modelled))
        models = fit_models(parts, slots, len(modelled), contact, verdicts, untagged)
        if len(same := synonyms(models, parts, slots)):
            modelled = np.delete(modelled, same).tolist()
            slots = _slots(listed, _places(modelled))
            models = fit_models(parts, slots, len(modelled), contact, verdicts, untagged)
        return cls(target, _places(modelled), models)

    def __call__(self, index: Index, rows: Ints) -> SegmentScores:
        verdicts = self.target.verdicts_on(index, rows)
        chances = _overruled(self._chances(Parts.stored(index, rows), rows), verdicts)
        leaves = _winners(chances, chances.max(1, keepdims=True))
        # A node scores its overlap with the mask, and the chances order those that miss it.
        claimed = (leaves + chances) / 2 * index.areas[rows, : index.leaves]
        inside = node_sums(index, rows, claimed)
        overlaps = inside / (index.areas[rows] + claimed.sum(1, keepdims=True) - inside).clip(1e-9)
        return SegmentScores(np.where(index.is_node(rows), overlaps, -np.inf), leaves)

    def strengths(self, index: Index, rows: Ints) -> Floats:
        scores = Parts.stored(index, rows).vectors @ self.models.directions[0]
        return scores.max(1, where=index.is_leaf(rows), initial=-np.inf)

    def shaped(
        self, index: Index, key: SpaceKey, row: int, labels: Pixels, superpixels: Superpixels
    ) -> Bools:
        """The mask of one image, in the mosaic's size. ``labels`` are its leaves, which verdicts are on."""
        rows = np.array([row])
        chances = superpixels.paint(self._chances(superpixels.parts(index.spaces[key].reduction), rows)[0])
        chances = _overruled(chances, self.target.verdicts_on(index, rows)[0][superpixels.fitted(labels)])
        return _winners(chances, chances.max())

    def on_maps(self, index: Index, rows: Ints) -> PaperFocuser:
        """What the keyword won in ``rows`` against the rest of them, as surfaces: these read no vectors."""
        won = self(index, rows).leaves
        lost = index.is_leaf(rows) & ~won
        differences = {}
        for key, space in index.spaces_of("segments").items():
            grid, units = space.som.grids[-1], space.units_of(rows)[:, : index.leaves]
            has = space.has(rows)[:, None]
            differences[key] = grid.low_pass(grid.density(units[won & has]) - grid.density(units[lost & has]))
        return PaperFocuser(differences, propagate=False)

    def _chances(self, parts: Parts, rows: Ints) -> Floats:
        """(rows, parts): the keyword's share of each part, against its strongest rival there."""
        slots = _slots(self.target.keywords_on(rows), self.places)
        slots[:, 0] = 0
        shares = self.models.shares(parts, slots)
        return shares[:, 0] / (shares[:, 0] + shares[:, 1:].max(1)).clip(1e-12)


def _overruled(chances: Floats, verdicts: Floats) -> Floats:
    return np.where(verdicts == 0, chances, verdicts > 0)


def _winners(chances: Floats, best: Floats) -> Bools:
    """What the keyword wins; where it wins nothing, what it comes nearest to winning."""
    return chances > np.minimum(0.5, 0.8 * best)


def _places(keywords: Sequence[int]) -> dict[int, int]:
    return {keyword: place for place, keyword in enumerate(keywords)}


def _slots(keywords: Keywords, places: Mapping[int, int]) -> Ints:
    """(images, slots): slot 0 is kept for the subject, and the commonest rivals follow."""
    slots = np.full((len(keywords), MOST_SLOTS), len(places))
    for picture, ids in enumerate(keywords):
        known = sorted(places[keyword] for keyword in ids if keyword in places)
        start = 0 if 0 in known else 1
        slots[picture, start : start + len(known)] = known[: MOST_SLOTS - start]
    return slots[:, : np.nonzero(slots < len(places))[1].max(initial=0) + 1]
