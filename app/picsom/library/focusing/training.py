"""Choose the bounded sample of a library that a keyword is learnt from."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Floats, Ints
from picsom.library.view import View
from picsom.relevance.focusing import KeywordSample, Names
from picsom.relevance.sampling import sample
from picsom.storage import keyword_tree, keywords

OWN_IMAGES = 128
MOST_JUDGED = 256
COMPANIONS = 24
IMAGES_OF_COMPANIONS = 144
LIBRARY_IMAGES = 384
MOST_MODELS = 64


def member_rows(view: View, db: Connection, keyword: int) -> Ints:
    def read() -> Ints:
        rows = view.described(keywords.members(db, keyword))
        return rows[view.live[rows]]

    return view.cache.get(("members", keyword, keywords.revisions(db, [keyword])), read)


def library_sample(view: View) -> Ints:
    return view.cache.get(
        "library sample", lambda: sample(view.ready_index, np.flatnonzero(view.live), LIBRARY_IMAGES)
    )


def keywords_on(view: View, db: Connection, rows: Ints, subject: int) -> list[list[int]]:
    """Each image's keywords. The subject stands for its descendants, and its ancestors are no rivals."""

    def read(rows: Ints) -> dict[int, list[int]]:
        listed = keywords.listed_on(db, numbers := view.numbers[rows].tolist())
        return {
            row: [each.id for each in listed[number]]
            for row, number in zip(rows.tolist(), numbers, strict=True)
        }

    # Every fit reads the library's sample.
    shared = view.cache.get(("sample's keywords", keywords.revision(db)), lambda: read(library_sample(view)))
    listed, tree = shared | read(np.setdiff1d(rows, library_sample(view))), keyword_tree.load(db)
    below, above = set(tree.subtree(subject)), set(tree.lineage(subject)[:-1])
    return [
        list(dict.fromkeys(subject if each in below else each for each in listed[row] if each not in above))
        for row in rows.tolist()
    ]


def training_set(
    view: View, db: Connection, subject: int, verdicts: Mapping[int, Floats], overrides: Mapping[int, bool]
) -> KeywordSample:
    """The keyword's own images; its companions' images without it, which tell them apart; and the library's
    at large, which teach the background. Its names have no text vectors yet.
    """
    index, members = view.ready_index, member_rows(view, db, subject)
    own = np.union1d(sample(index, members, OWN_IMAGES), np.array(list(verdicts)[-MOST_JUDGED:], np.intp))
    on_own = keywords_on(view, db, own, subject)
    companions = [keyword for keyword in _commonest(on_own) if keyword != subject][:COMPANIONS]
    each = min(IMAGES_OF_COMPANIONS // max(len(companions), 1), OWN_IMAGES // 4)
    at_large = np.setdiff1d(library_sample(view), members)
    on_rest = keywords_on(view, db, at_large, subject)
    seen = Counter(chain.from_iterable(on_rest))
    scarce = (other for other in companions if seen[other] < each)
    apart = view.described(
        chain.from_iterable(keywords.members_without(db, other, subject, each) for other in scarce)
    )
    apart = np.setdiff1d(apart[view.live[apart]], at_large)
    on_rest += keywords_on(view, db, apart, subject)

    likeliest = dict.fromkeys([subject, *_commonest(on_own), *_commonest(on_rest)])
    modelled = [keyword for keyword in likeliest if keyword == subject or overrides.get(keyword, True)][
        :MOST_MODELS
    ]
    tree = keyword_tree.load(db)
    names = Names([tree[keyword].path for keyword in modelled])
    shown = frozenset(keyword for keyword in modelled if overrides.get(keyword))
    return KeywordSample(
        np.concatenate([own, at_large, apart]), on_own + on_rest, modelled, names, verdicts, shown
    )


def _commonest(listed: list[list[int]]) -> list[int]:
    return [keyword for keyword, _ in Counter(chain.from_iterable(listed)).most_common()]
