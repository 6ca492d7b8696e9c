"""What counts as a keyword, and when two spellings are the same one."""

import unicodedata
from collections.abc import Iterable

from picsom.errors import InputError, LimitError
from picsom.limits import MAX_KEYWORD_DEPTH, MAX_KEYWORD_LENGTH

Hierarchy = tuple[str, ...]
"""A keyword after its parents, root first. A flat keyword has one name."""

LEVEL_SEPARATOR = "|"

# These come along unseen when text is pasted, and would split a keyword in two.
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff"))
_NOT_IN_XML = "\ufffe\uffff"
_LONGEST_DECOMPOSITION = 4


def clean_keyword(text: str) -> str:
    """The keyword as it is stored: composed (NFC), trimmed, with single spaces."""
    # Composing a long run of accents takes quadratic time, and what is cut off here is too long anyway.
    words = text.translate(_INVISIBLE).split(maxsplit=MAX_KEYWORD_LENGTH)
    keyword = unicodedata.normalize("NFC", " ".join(words)[: _LONGEST_DECOMPOSITION * MAX_KEYWORD_LENGTH + 1])
    if not keyword:
        raise InputError("A keyword cannot be empty.")
    if len(keyword) > MAX_KEYWORD_LENGTH:
        raise LimitError(
            f"The keyword {keyword[:30]!r}… is over the limit of {MAX_KEYWORD_LENGTH} characters."
        )
    if any(unicodedata.category(letter) in ("Cc", "Cs") or letter in _NOT_IN_XML for letter in keyword):
        raise InputError(f"The keyword {keyword!r} has a control character in it.")
    return keyword


def keyword_key(text: str) -> str:
    """Equal for spellings that differ only in case or Unicode form (Unicode's canonical caseless match)."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def clean_hierarchy(names: Iterable[str]) -> Hierarchy:
    """Clean each level, leaving out blank ones. The result is empty if all are."""
    levels = [name for name in names if name.translate(_INVISIBLE).strip()]
    if len(levels) > MAX_KEYWORD_DEPTH:
        raise LimitError(f"A keyword has {len(levels)} levels, over the limit of {MAX_KEYWORD_DEPTH}.")
    return tuple(map(clean_keyword, levels))


def parse_keyword(text: str) -> Hierarchy:
    """The levels of a keyword as it is typed."""
    if not (levels := clean_hierarchy(text.split(LEVEL_SEPARATOR))):
        raise InputError("A keyword cannot be empty.")
    return levels


def hierarchy_key(hierarchy: Iterable[str]) -> Hierarchy:
    return tuple(map(keyword_key, hierarchy))
