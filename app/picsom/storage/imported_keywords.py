"""Take in the keywords that files, keyword files and folder names give to images, each name once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Literal

from sqlalchemy import Connection, select

from picsom.files.keywords import LEVEL_SEPARATOR, Hierarchy, hierarchy_key, keyword_key
from picsom.storage import keyword_edits, keyword_tree, rows
from picsom.storage.catalogue import chunks, now
from picsom.storage.keyword_tree import KeywordTree
from picsom.storage.rows import Values, key_of
from picsom.storage.tables import imported_keywords, taggings
from picsom.storage.writer import Writer

Outside = Literal["file", "folder", "sheet"]


def digest(hierarchy: Iterable[str]) -> str:
    """Short, since it is part of a key in a row for each tagging."""
    return blake2b(LEVEL_SEPARATOR.join(hierarchy_key(hierarchy)).encode(), digest_size=8).hexdigest()


def _of_images(db: Connection, numbers: Iterable[int]) -> list[Values]:
    among = (imported_keywords.c.image.in_(chunk) for chunk in chunks(numbers))
    return [row for where in among for row in rows.matching(db, imported_keywords, where)]


def meant(db: Connection, numbers: Iterable[int], source: Outside) -> dict[tuple[int, str], int]:
    """The keyword that each name was taken for, by image and ``digest``."""
    return {
        (row["image"], row["name"]): row["keyword"]
        for row in _of_images(db, numbers)
        if row["source"] == source
    }


def take_in(db: Connection | Writer, found: Iterable[tuple[int, Sequence[str]]], source: Outside) -> None:
    """Each keyword comes as an image's number and a hierarchy. What a person has said stays as it is."""
    writer = db if isinstance(db, Writer) else Writer(db)
    given: dict[int, list[Hierarchy]] = defaultdict(list)
    for image, levels in found:
        given[image].append(tuple(levels))
    if not given:
        return
    tree = keyword_tree.load(writer.db)
    distinct = dict.fromkeys(hierarchy for own in given.values() for hierarchy in own)
    names = {hierarchy: digest(hierarchy) for hierarchy in distinct if _levels(hierarchy)}
    taken = {(row["image"], row["name"]) for row in _of_images(writer.db, given) if row["source"] == source}
    fresh = [
        (image, hierarchy)
        for image, own in given.items()
        for hierarchy in _without_repeats(tree, own)
        if hierarchy in names and (image, names[hierarchy]) not in taken
    ]
    paths = {hierarchy: _path(tree, hierarchy, source) for hierarchy in dict.fromkeys(h for _, h in fresh)}
    ids = keyword_edits.at_paths(writer, paths.values(), declared=False)
    meant = {(image, names[hierarchy]): ids[paths[hierarchy]] for image, hierarchy in fresh}
    new = [
        {"image": image, "source": source, "name": name, "keyword": keyword}
        for (image, name), keyword in meant.items()
    ]
    writer.add(imported_keywords, new, separable=True)
    pairs = {(keyword, image) for (image, _), keyword in meant.items()}
    tagging = {"accepted": True, "source": source, "made": now()}
    untold = pairs - rows.with_keys(writer.db, taggings, pairs).keys()
    writer.add(
        taggings,
        [tagging | {"keyword": keyword, "image": image} for keyword, image in untold],
        separable=True,
    )


def _without_repeats(tree: KeywordTree, own: Sequence[Hierarchy]) -> Sequence[Hierarchy]:
    """Editors repeat a hierarchy's levels, and their synonyms, as flat words."""
    deep = [hierarchy for hierarchy in own if len(hierarchy) > 1]
    synonyms = (word for path in deep for each in tree.lineage(tree.at(path)) for word in tree[each].synonyms)
    repeats = {*map(keyword_key, synonyms), *(key for path in deep for key in hierarchy_key(path))}
    return [path for path in own if len(path) > 1 or keyword_key(path[0]) not in repeats] if deep else own


def _path(tree: KeywordTree, hierarchy: Hierarchy, source: Outside) -> Hierarchy:
    """Programs write whole paths. A person who writes a keyword file may name a keyword by its ending."""
    levels = _levels(hierarchy)
    if source != "sheet" or len(known := tree.candidates(levels)) > 1:
        return levels
    keyword = known[0] if known else tree.formerly(levels)
    return tree[keyword].path if keyword else levels


def _levels(hierarchy: Hierarchy) -> Hierarchy:
    """A folder's or a category's name may have the separator in it."""
    names = (name.strip() for level in hierarchy for name in level.split(LEVEL_SEPARATOR))
    return tuple(filter(None, names))


def withdraw(db: Connection, names: Mapping[int, set[str]]) -> None:
    """Files no longer list these ``digest``s, by image. A keyword goes unless something else gave it too."""
    writer, tree = Writer(db), keyword_tree.load(db)
    gone, given = [], set()
    for row in _of_images(db, names):
        if row["source"] == "file" and row["name"] in names[row["image"]]:
            gone.append(row)
        else:
            given.add((tree.survivor(row["keyword"]), row["image"]))
    writer.remove(imported_keywords, gone)
    pairs = {(tree.survivor(row["keyword"]) or row["keyword"], row["image"]) for row in gone} - given
    stored = rows.with_keys(db, taggings, pairs).values()
    writer.remove(taggings, [row for row in stored if row["source"] not in ("person", "model")])
    _prune(writer, tree, {each for keyword, _ in pairs for each in tree.lineage(keyword)})


def _prune(writer: Writer, tree: KeywordTree, ids: set[int]) -> None:
    """A keyword that came with files goes with the last of them."""
    unused = [
        keyword
        for keyword in ids
        if not any(tree[each].declared for each in tree.subtree(keyword))
        and writer.db.execute(select(taggings.c.image).where(tree.covers(keyword)).limit(1)).first() is None
    ]
    keyword_edits.retire(writer, {each for keyword in unused for each in tree.subtree(keyword)})


def inherit(db: Connection, old_image: int, new_image: int) -> None:
    """Copy an image's keywords and rejections to another, which loses none of its own keywords."""
    for table in (taggings, imported_keywords):
        copies = [row | {"image": new_image} for row in rows.matching(db, table, table.c.image == old_image)]
        own = rows.with_keys(db, table, (key_of(table, row) for row in copies))
        Writer(db).put(table, [row for row in copies if not own.get(key_of(table, row), {}).get("accepted")])
