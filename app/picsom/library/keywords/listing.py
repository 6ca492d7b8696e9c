"""List keywords: by how common they are, as a tree, and by how like a text they are."""

import heapq
from dataclasses import dataclass
from functools import partial

from rapidfuzz import process
from rapidfuzz.distance import OSA
from sqlalchemy import Connection

from picsom.errors import InputError, NotFoundError
from picsom.files.keywords import keyword_key, parse_keyword
from picsom.library.context import LibraryContext
from picsom.library.listing import Page, page_of
from picsom.storage import keyword_counts, keyword_tree, keywords
from picsom.storage.keyword_tree import Keyword, KeywordTree, is_rooted

NEAR_MISS = 0.7
"""The least share of its letters that a text has in common with a name, as in "dreses" and "dress"."""


@dataclass(frozen=True)
class KeywordNode:
    name: str
    """The shortest ending of its path that names no other keyword."""
    path: tuple[str, ...]
    images: int
    """Those that have it or a descendant."""
    synonyms: tuple[str, ...]


@dataclass(frozen=True)
class KeywordInfo(KeywordNode):
    cover: str | None
    """The id of one of its images."""


@dataclass(frozen=True)
class KeywordMatch(KeywordNode):
    exact: bool
    """The text names this keyword, so using it makes no new one."""


class KeywordListing:
    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self._catalogue = context.catalogue

    def listing(self, limit: int | None = None, offset: int = 0) -> Page[KeywordInfo]:
        """The keywords in use, the commonest first."""
        with self._catalogue.reading() as db:
            tree, counts = keyword_tree.load(db), keyword_counts.every(db)
            in_use = sorted((each for each in tree if counts[each.id] > 0), key=lambda each: -counts[each.id])
            page = page_of(in_use, limit, offset)
            return Page(page.total, self._with_covers(db, page.items, counts))

    def get(self, keyword: str) -> KeywordInfo:
        with self._catalogue.reading() as db:
            found = keywords.find(db, keyword)
            return self._with_covers(db, [found], {found.id: keyword_counts.of(db, found.id)})[0]

    def cover(self, keyword: str) -> str:
        if (cover := self.get(keyword).cover) is None:
            raise NotFoundError(f"No picture has the keyword {keyword!r}.")
        return cover

    def tree(self) -> list[KeywordNode]:
        """All keywords, used or not: each is followed by its descendants, and siblings go by name."""
        with self._catalogue.reading() as db:
            tree, counts = keyword_tree.load(db), keyword_counts.every(db)
        return [KeywordNode(*_described(each, counts)) for each in tree]

    def similar(self, text: str, limit: int = 8) -> list[KeywordMatch]:
        """The keyword that a text names, then those that it begins, is part of, or nearly spells."""
        with self._catalogue.reading() as db:
            tree, counts = keyword_tree.load(db), keyword_counts.every(db)
        try:
            levels = parse_keyword(text)
        except InputError:
            levels = ("",)
        named = tree.candidates(levels, rooted=is_rooted(text))
        spellings = self._context.view().cache.get(("spellings", tree.stamp), partial(_spellings, tree))
        ranks = _ranks(keyword_key(levels[-1]), spellings) | dict.fromkeys(named, -1.0)
        best = heapq.nsmallest(limit, ranks, key=lambda each: (ranks[each], -counts[each], tree[each].name))
        return [KeywordMatch(*_described(tree[each], counts), named == [each]) for each in best]

    def _with_covers(
        self, db: Connection, chosen: list[Keyword], counts: dict[int, int]
    ) -> list[KeywordInfo]:
        cache, revisions = (
            self._context.view().cache,
            dict(keywords.revisions(db, [each.id for each in chosen])),
        )
        return [
            KeywordInfo(
                *_described(each, counts),
                cache.get(("cover", each.id, revisions.get(each.id)), partial(keywords.cover, db, each.id)),
            )
            for each in chosen
        ]


def _described(keyword: Keyword, counts: dict[int, int]) -> tuple[str, tuple[str, ...], int, tuple[str, ...]]:
    return keyword.name, keyword.path, counts[keyword.id], keyword.synonyms


def _spellings(tree: KeywordTree) -> list[tuple[str, int]]:
    return [(keyword_key(name), each.id) for each in tree for name in (each.leaf, *each.synonyms)]


def _ranks(typed: str, spellings: list[tuple[str, int]]) -> dict[int, float]:
    """The lower the better: 0 for a beginning, below 1 for a near miss, and 1 for another part of a name."""
    found = [
        (0.0 if name.startswith(typed) else 1.0, keyword) for name, keyword in spellings if typed in name
    ]
    names = [name for name, _ in spellings]
    near = process.extract(typed, names, scorer=OSA.normalized_similarity, score_cutoff=NEAR_MISS, limit=None)
    found += [(1 - likeness, spellings[place][1]) for _, likeness, place in near]
    # A plural of a short word is further from it than a slip of the finger.
    found += [
        (0.5, keyword)
        for name, keyword in spellings
        if typed.startswith(name) and len(typed) <= len(name) + 2
    ]
    return {keyword: rank for rank, keyword in sorted(found, reverse=True)}
