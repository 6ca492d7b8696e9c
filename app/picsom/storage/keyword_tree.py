"""The keywords as a tree, and which of them a text names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from secrets import token_hex
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, Connection, Engine, Row, select

from picsom.errors import ConflictError, InputError, NotFoundError
from picsom.files.keywords import LEVEL_SEPARATOR, Hierarchy, hierarchy_key, keyword_key, parse_keyword
from picsom.storage.catalogue import fact, one_of, set_fact
from picsom.storage.tables import keywords, taggings

STAMP = "keyword_tree"
NAMED_CHOICES = 10


@dataclass(frozen=True)
class Keyword:
    id: int
    parent: int | None
    path: Hierarchy
    name: str
    """The shortest ending of its path that names no other keyword."""
    synonyms: tuple[str, ...]
    declared: bool
    """A person made it, rather than a file."""

    @property
    def leaf(self) -> str:
        return self.path[-1]

    @property
    def full_name(self) -> str:
        return LEVEL_SEPARATOR.join(self.path)


def is_rooted(text: str) -> bool:
    """A leading separator says that the text is a whole path, and no mere ending."""
    return text.lstrip().startswith(LEVEL_SEPARATOR)


class KeywordTree:
    """It never changes. Iterating gives parents before their children, and siblings by name."""

    def __init__(self, rows: Sequence[Row[Any]], stamp: str | None) -> None:
        self.stamp = stamp
        """Another tree has another."""
        self._successors: dict[int, int | None] = {row.id: row.successor for row in rows if row.retired}
        self._live_rows = len(rows) - len(self._successors)
        keys = {row.id: keyword_key(row.name) for row in rows}
        below: dict[int | None, list[Row[Any]]] = defaultdict(list)
        for row in sorted((row for row in rows if not row.retired), key=lambda row: keys[row.id]):
            below[row.parent].append(row)
        self._children = {parent: [row.id for row in children] for parent, children in below.items()}
        self._places = {(row.parent, keys[row.id]): row.id for row in rows if not row.retired}

        walked: list[tuple[Row[Any], Hierarchy, Hierarchy]] = []
        waiting: list[tuple[Row[Any], Hierarchy, Hierarchy]] = [(row, (), ()) for row in below[None][::-1]]
        self._endings: dict[Hierarchy, list[int]] = defaultdict(list)
        self._synonyms: dict[Hierarchy, list[int]] = defaultdict(list)
        while waiting:
            row, path, key = waiting.pop()
            path, key = (*path, row.name), (*key, keys[row.id])
            walked.append((row, path, key))
            waiting += [(child, path, key) for child in below.get(row.id, [])[::-1]]
            for start in range(len(key)):
                self._endings[key[start:]].append(row.id)
            for synonym in row.synonyms:
                self._synonyms[(keyword_key(synonym),)].append(row.id)
        self._keywords = {
            row.id: Keyword(
                row.id, row.parent, path, self._name(path, key), tuple(row.synonyms), row.declared
            )
            for row, path, key in walked
        }

        self._retired_leaves = {keys[keyword] for keyword in self._successors}
        self._former_places: dict[tuple[int | None, str], int] = {}
        self._former_leaves: dict[Hierarchy, int] = {}
        for row in rows:
            if row.retired and (survivor := self.survivor(row.id)):
                parent = row.parent and (self.survivor(row.parent) or row.parent)
                self._former_places[parent, keys[row.id]] = self._former_leaves[(keys[row.id],)] = survivor

    def _name(self, path: Hierarchy, key: Hierarchy) -> str:
        start = next(
            (start for start in range(len(key) - 1, 0, -1) if len(self._endings[key[start:]]) == 1), 0
        )
        return LEVEL_SEPARATOR.join(path[start:])

    def __getitem__(self, keyword: int) -> Keyword:
        if keyword not in self:
            raise NotFoundError("The keyword has just been deleted or merged.")
        return self._keywords[keyword]

    def __contains__(self, keyword: object) -> bool:
        return keyword in self._keywords

    def __iter__(self) -> Iterator[Keyword]:
        return iter(self._keywords.values())

    def __len__(self) -> int:
        return len(self._keywords)

    def children(self, parent: int | None) -> list[int]:
        return self._children.get(parent, [])

    def child(self, parent: int | None, name: str, *, follow: bool = False) -> int | None:
        """With ``follow``, a name that was given up leads to its successor."""
        place = parent, keyword_key(name)
        return self._places.get(place) or (self._former_places.get(place) if follow else None)

    def at(self, path: Iterable[str], *, follow: bool = False) -> int | None:
        found = None
        for name in path:
            if (found := self.child(found, name, follow=follow)) is None:
                break
        return found

    def subtree(self, keyword: int) -> list[int]:
        """Itself first."""
        found = [keyword] if keyword in self else []
        for each in found:
            found.extend(self.children(each))
        return found

    def covers(self, keyword: int) -> ColumnElement[bool]:
        """The taggings in its subtree."""
        return one_of(taggings.c.keyword, self.subtree(keyword))

    def lineage(self, keyword: int | None) -> list[int]:
        """From the root down to itself. Empty for a keyword that is gone."""
        found = []
        while keyword and keyword in self._keywords:
            found.append(keyword)
            keyword = self[keyword].parent
        return found[::-1]

    def survivor(self, keyword: int) -> int | None:
        """What it has become through merges, or None if that was deleted."""
        current: int | None = keyword
        for _ in range(len(self._successors)):
            if current not in self._successors:
                break
            current = self._successors[current]
        return current if current in self else None

    def candidates(self, levels: Hierarchy, *, rooted: bool = False) -> list[int]:
        """The keyword with this whole path; failing that, those with this ending, or with this synonym."""
        if whole := self.at(levels):
            return [whole]
        key = hierarchy_key(levels)
        return [] if rooted else self._endings.get(key) or self._synonyms.get(key, [])

    def named(self, levels: Hierarchy, *, rooted: bool = False) -> int | None:
        found = self.candidates(levels, rooted=rooted)
        if len(found) > 1:
            choices = " or ".join(repr(self[each].name) for each in found[:NAMED_CHOICES])
            raise InputError(
                f"{len(found)} keywords are called {LEVEL_SEPARATOR.join(levels)!r}. Say {choices}."
            )
        return found[0] if found else None

    def formerly(self, levels: Hierarchy) -> int | None:
        return self.at(levels, follow=True) or self._former_leaves.get(hierarchy_key(levels))

    def namesakes(self) -> dict[int, int]:
        """For each flat keyword, the one keyword below the top that has its name or has it as a synonym."""
        found = {}
        for flat in (each for each in self.children(None) if not self.children(each)):
            key = hierarchy_key(self[flat].path)
            others = {
                each for each in (*self._endings[key], *self._synonyms.get(key, ())) if self[each].parent
            }
            if len(others) == 1:
                found[flat] = others.pop()
        return found

    def is_deleted(self, text: str) -> bool:
        levels = parse_keyword(text)
        stands = self.candidates(levels) or self.formerly(levels)
        return not stands and keyword_key(levels[-1]) in self._retired_leaves

    def find(self, text: str, *, follow: bool = True) -> Keyword:
        """An edit does not ``follow`` a former name: who uses one has not seen what became of the keyword."""
        levels = parse_keyword(text)
        if found := self.named(levels, rooted=is_rooted(text)):
            return self[found]
        if not (successor := self.formerly(levels)):
            raise NotFoundError(f"There is no keyword {text!r} in the library.")
        if not follow:
            raise NotFoundError(f"There is no keyword {text!r} any more: it is now {self[successor].name!r}.")
        return self[successor]

    def check(self) -> None:
        """Edits keep the tree sound by themselves, but undoing one of them out of order may not."""
        if len(self) < self._live_rows:
            raise ConflictError("the keyword that it belongs under has been moved or deleted since")
        if len(self._places) < len(self):
            twin = next(each for each in self if self.child(each.parent, each.leaf) != each.id)
            raise ConflictError(f"there is another keyword “{twin.full_name}” by now")


_loaded: WeakKeyDictionary[Engine, KeywordTree] = WeakKeyDictionary()


def load(db: Connection) -> KeywordTree:
    stamp, known = fact(db, STAMP), _loaded.get(db.engine)
    if known is None or known.stamp != stamp:
        rows = db.execute(select(keywords).order_by(keywords.c.id)).all()
        known = _loaded[db.engine] = KeywordTree(rows, stamp)
    return known


def invalidate(db: Connection) -> None:
    """The stamp is random, since a counter would take a value again after a rollback."""
    set_fact(db, STAMP, token_hex(8))
