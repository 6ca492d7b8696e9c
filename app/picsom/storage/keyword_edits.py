"""Make, rename, move, merge and delete keywords."""

from collections.abc import Iterable, Mapping, Sequence

from picsom.errors import InputError, LimitError
from picsom.files.keywords import Hierarchy, hierarchy_key, keyword_key, parse_keyword
from picsom.limits import MAX_KEYWORD_DEPTH
from picsom.storage import keyword_tree, rows
from picsom.storage.keyword_tree import Keyword, KeywordTree, is_rooted
from picsom.storage.rows import Values, key_of
from picsom.storage.tables import imported_keywords, keywords, taggings
from picsom.storage.writer import Writer


def _row(parent: int | None, name: str, *, declared: bool = True, successor: int | None = None) -> Values:
    row: Values = {"parent": parent, "name": name, "synonyms": [], "declared": declared}
    return row | {"retired": successor is not None, "successor": successor}


def at_paths(writer: Writer, paths: Iterable[Hierarchy], *, declared: bool) -> dict[Hierarchy, int]:
    """Find or make keywords by their whole paths, a level at a time.

    What no person has ``declared`` comes from files, which may still use a former name.
    """
    wanted = list(dict.fromkeys(paths))
    tree = keyword_tree.load(writer.db)
    found: dict[Hierarchy, int] = {}
    for depth in range(1, max(map(len, wanted), default=0) + 1):
        missing: dict[tuple[int | None, str], list[Hierarchy]] = {}
        for path in dict.fromkeys(path[:depth] for path in wanted if len(path) >= depth):
            parent = found.get(path[:-1])
            if known := tree.child(parent, path[-1], follow=not declared):
                found[path] = known
            else:
                missing.setdefault((parent, keyword_key(path[-1])), []).append(path)
        new = [_row(parent, spelt[0][-1], declared=declared) for (parent, _), spelt in missing.items()]
        for row in writer.add(keywords, new, separable=True):
            found |= dict.fromkeys(missing[row["parent"], keyword_key(row["name"])], int(row["id"]))
    return found


def meant_path(tree: KeywordTree, text: str) -> Hierarchy:
    """The whole path of a keyword that may be new. Its first levels may name one by an ending."""
    levels = parse_keyword(text)
    for depth in range(len(levels), 0, -1):
        if known := tree.named(levels[:depth], rooted=is_rooted(text)):
            return _within_depth((*tree[known].path, *levels[depth:]))
    return levels


def obtain(writer: Writer, text: str) -> int:
    """Find or make the keyword that a person has typed."""
    path = meant_path(keyword_tree.load(writer.db), text)
    return at_paths(writer, [path], declared=True)[path]


def destination(tree: KeywordTree, keyword: Keyword, text: str) -> Hierarchy:
    """Where a new name puts a keyword. A single level that names no other keyword leaves it in its place."""
    levels = parse_keyword(text)
    beside = (*keyword.path[:-1], *levels)
    if len(levels) == 1 and not is_rooted(text):
        others = set(tree.candidates(levels)) - {keyword.id}
        if tree.at(beside) or not others:
            return beside
    path = meant_path(tree, text)
    if hierarchy_key(path[-1:]) == hierarchy_key(levels[-1:]):
        path = (*path[:-1], levels[-1])
    if keyword.id == tree.at(path[: len(keyword.path)]) and len(path) > len(keyword.path):
        raise InputError(f"{keyword.name!r} cannot go under itself.")
    return path


def move(writer: Writer, keyword: Keyword, path: Hierarchy) -> int:
    """Give it another path, or merge it into the keyword that is there. Returns the id of the survivor."""
    tree = keyword_tree.load(writer.db)
    deepest = max((tree[each].path for each in tree.subtree(keyword.id)), key=len)
    _within_depth(path + deepest[len(keyword.path) :])
    if (other := tree.at(path)) is None:
        parent = at_paths(writer, [path[:-1]], declared=True).get(path[:-1])
        _amend(writer, {keyword.id: {"parent": parent, "name": path[-1]}})
        writer.add(keywords, [_row(keyword.parent, keyword.leaf, successor=keyword.id)])
    elif other != keyword.id:
        merge(writer, {keyword.id: other})
    survivor = keyword_tree.load(writer.db)[other or keyword.id]
    _amend(writer, {survivor.id: {"name": path[-1], "synonyms": _distinct(path[-1], survivor.synonyms)}})
    return survivor.id


def merge(writer: Writer, survivors: Mapping[int, int]) -> None:
    """Give all that each keyword has to its survivor. No survivor may be among those that go."""
    # Merging a descendant into an ancestor may bring a keyword new children while its old ones leave.
    while any(map((tree := keyword_tree.load(writer.db)).children, survivors)):
        _hand_children_over(writer, tree, survivors)
    synonyms: dict[int, list[str]] = {}
    for old, new in survivors.items():
        # That an image shows no cat does not say that it shows no animal.
        _move_taggings(writer, old, new, with_rejections=new not in tree.lineage(old))
        _move_other_rows(writer, old, new)
        if tree[old].declared:
            synonyms.setdefault(new, list(tree[new].synonyms)).extend(tree[old].synonyms)
    _amend(writer, {old: {"retired": True, "successor": new} for old, new in survivors.items()})
    declare(writer, synonyms)


def retire(writer: Writer, ids: Iterable[int]) -> None:
    """Their taggings stay where they are, out of sight."""
    _amend(writer, {keyword: {"retired": True} for keyword in ids})


def dissolve(writer: Writer, keyword: Keyword) -> None:
    """Delete a keyword, and let its children take its place."""
    _hand_children_over(writer, keyword_tree.load(writer.db), {keyword.id: keyword.parent})
    retire(writer, [keyword.id])


def declare(writer: Writer, synonyms: Mapping[int, Sequence[str]]) -> None:
    """Make keywords part of the vocabulary, with exactly these synonyms."""
    tree = keyword_tree.load(writer.db)
    values = {
        keyword: {"declared": True, "synonyms": _distinct(tree[keyword].leaf, own)}
        for keyword, own in synonyms.items()
    }
    _amend(writer, values, separable=True)


def _distinct(name: str, synonyms: Iterable[str]) -> list[str]:
    spellings = {keyword_key(name): name}
    for synonym in synonyms:
        spellings.setdefault(keyword_key(synonym), synonym)
    return list(spellings.values())[1:]


def _within_depth(path: Hierarchy) -> Hierarchy:
    if len(path) > MAX_KEYWORD_DEPTH:
        raise LimitError(f"A keyword would have {len(path)} levels, over the limit of {MAX_KEYWORD_DEPTH}.")
    return path


def _hand_children_over(writer: Writer, tree: KeywordTree, heirs: Mapping[int, int | None]) -> None:
    """A child is merged into the heir's child of the same name."""
    children = {child: heir for old, heir in heirs.items() for child in tree.children(old)}
    twins = {child: tree.child(heir, tree[child].leaf) for child, heir in children.items()}
    twins = {child: twin for child, twin in twins.items() if twin not in heirs}
    for child, twin in twins.items():
        if twin:
            merge(writer, {child: twin})
    _amend(writer, {child: {"parent": heir} for child, heir in children.items() if not twins.get(child)})


def _amend(writer: Writer, values: Mapping[int, Values], *, separable: bool = False) -> None:
    old = rows.with_keys(writer.db, keywords, ((keyword,) for keyword in values)).values()
    writer.put(keywords, [row | values[row["id"]] for row in old], separable=separable)


def _strength(tagging: Values) -> tuple[bool, bool]:
    return tagging["accepted"], tagging["source"] != "model"


def _move_taggings(writer: Writer, old: int, new: int, *, with_rejections: bool) -> None:
    moving = rows.matching(writer.db, taggings, taggings.c.keyword == old)
    there = rows.with_keys(writer.db, taggings, ((new, row["image"]) for row in moving))
    writer.remove(taggings, moving, separable=True)
    stronger = [
        row | {"keyword": new}
        for row in moving
        if (row["accepted"] or with_rejections)
        and ((rival := there.get((new, row["image"]))) is None or _strength(row) > _strength(rival))
    ]
    writer.put(taggings, stronger, separable=True)


def _move_other_rows(writer: Writer, old: int, new: int) -> None:
    """Whatever else was said about the keyword, in any table. At a clash, the survivor's row holds."""
    for link in rows.links_to(keywords):
        table, (column,) = link.table, link.columns
        if table in (keywords, taggings, imported_keywords):
            continue
        moving = rows.matching(writer.db, table, column == old)
        moved = {key_of(table, row | {column.name: new}): row | {column.name: new} for row in moving}
        clashes = rows.with_keys(writer.db, table, moved) if column.primary_key else {}
        writer.put(table, [row for key, row in moved.items() if key not in clashes])
        writer.delete(table, column == old)
