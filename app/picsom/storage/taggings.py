"""Store what people say about which images have a keyword."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple

from picsom.errors import InputError, NotFoundError
from picsom.storage import keyword_tree, rows
from picsom.storage.catalogue import chunks, now
from picsom.storage.keyword_tree import KeywordTree
from picsom.storage.rows import Values
from picsom.storage.tables import taggings
from picsom.storage.writer import Writer

Said = dict[int, Values]
"""One image's taggings, by keyword."""


class Decision(NamedTuple):
    keyword: int
    image: int
    accepted: bool | None
    """None takes back what was said."""
    probability: float | None = None


def on_images(writer: Writer, numbers: Iterable[int]) -> dict[int, Said]:
    found: dict[int, Said] = defaultdict(dict)
    for chunk in chunks(numbers):
        for row in rows.matching(writer.db, taggings, taggings.c.image.in_(chunk)):
            found[row["image"]][row["keyword"]] = row
    return found


def holds(said: Said, keyword: int, lineage: Callable[[int], list[int]]) -> bool | None:
    """Yes through the keyword or a descendant, no through it or an ancestor, and else undecided."""
    if any(row["accepted"] and keyword in lineage(other) for other, row in said.items()):
        return True
    return False if any(not said[other]["accepted"] for other in lineage(keyword) if other in said) else None


def decide(
    writer: Writer, decisions: Iterable[Decision], source: Literal["person", "model"] = "person"
) -> int:
    """Returns how many of the decisions changed what holds.

    A no holds for the keyword's descendants too, and a yes lifts the no's on its ancestors. A model decides
    only what is open. A person's yes is written even where the keyword is there already, so that neither
    an editor nor the undoing of an earlier change takes it off.
    """
    tree, made = keyword_tree.load(writer.db), now()
    by_image = defaultdict(list)
    for decision in dict.fromkeys(decisions):
        by_image[decision.image].append(decision)
    lineage = cache(tree.lineage)
    stored = on_images(writer, by_image)
    changed, written, cleared = 0, [], []
    for image, own in by_image.items():
        _check(tree, own)
        said = dict(stored[image])
        for keyword, _, accepted, probability in own:
            below = [other for other in said if keyword in lineage(other)]
            denied = [other for other in lineage(keyword) if other in said and not said[other]["accepted"]]
            held = holds(said, keyword, lineage)
            if source == "model" and held is not None:
                continue
            changed += held is not accepted
            row = {
                "image": image,
                "accepted": accepted,
                "source": source,
                "made": made,
                "probability": probability,
            }
            if accepted is None:
                said.pop(keyword, None)
            elif accepted:
                said = {other: said[other] for other in said if other not in denied}
                said[keyword] = row | {"keyword": keyword}
            else:
                said |= {other: row | {"keyword": other} for other in (keyword, *below)}
        written += [row for keyword, row in said.items() if row is not stored[image].get(keyword)]
        cleared += [row for keyword, row in stored[image].items() if keyword not in said]
    writer.remove(taggings, cleared, separable=True)
    writer.put(taggings, written, separable=True)
    return changed


def _check(tree: KeywordTree, own: list[Decision]) -> None:
    if not all(decision.keyword in tree for decision in own):
        raise NotFoundError("One of the keywords has just been deleted or merged. Nothing was changed.")
    refused = {decision.keyword for decision in own if decision.accepted is False}
    for decision in own:
        if decision.accepted and (clash := refused.intersection(tree.lineage(decision.keyword))):
            names = tree[decision.keyword].name, tree[clash.pop()].name
            raise InputError(
                f"A picture cannot have {names[0]!r} and lack {names[1]!r}. Nothing was changed."
            )
