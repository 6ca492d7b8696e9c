"""Read and write Lightroom's keyword list: one term a line, children indented, a synonym in {braces}."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from picsom.errors import InputError, LimitError
from picsom.files.keywords import LEVEL_SEPARATOR, Hierarchy, clean_keyword, hierarchy_key, parse_keyword
from picsom.limits import MAX_KEYWORD_DEPTH, MEGABYTE

MAX_VOCABULARY_BYTES = 16 * MEGABYTE
MAX_TERMS = 100_000
TAB_WIDTH = 8

_LINE_END = re.compile(r"\r\n?|\n")
_SYNONYM = re.compile(r"\{([^{}]*)\}")
# Lightroom brackets a term that is not to be exported.
_CATEGORY = re.compile(r"\[([^\[\]]+)\]")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


@dataclass
class Term:
    path: Hierarchy
    synonyms: list[str] = field(default_factory=list)


def read_vocabulary(content: bytes) -> list[Term]:
    """Parents come before their children. A list that is unclear is refused whole."""
    if len(content) > MAX_VOCABULARY_BYTES:
        raise LimitError(f"The vocabulary is over the limit of {MAX_VOCABULARY_BYTES // MEGABYTE} MB.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The vocabulary is not UTF-8 text. Save it as plain text, in UTF-8.") from None
    reader = _Reader()
    for number, line in enumerate(_LINE_END.split(text), 1):
        try:
            reader.read(line)
        except InputError as error:
            raise type(error)(f"Line {number} of the vocabulary: {error}") from None
    if not reader.terms:
        raise InputError("The vocabulary has no terms.")
    return list(reader.terms.values())


class _Reader:
    def __init__(self) -> None:
        self.terms: dict[Hierarchy, Term] = {}
        self._open: list[tuple[int, Term]] = []
        """The latest term and its ancestors, each with its indentation."""

    def read(self, line: str) -> None:
        if not (text := line.strip()):
            return
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(TAB_WIDTH))
        if "\t" in text:
            raise InputError("A line holds one term, but this one has a tab inside it. Is it a table?")
        if text.startswith(LEVEL_SEPARATOR):
            self._term(text, indent)
            return
        if quoted := _QUOTED.fullmatch(text):  # by a spreadsheet
            text = quoted[1].replace('""', '"')
        synonyms = [clean_keyword(synonym) for synonym in _SYNONYM.findall(text) if synonym.strip()]
        name = _SYNONYM.sub(" ", text).strip()
        if "{" in name or "}" in name:
            raise InputError("A synonym stands in a pair of braces, like {this}.")
        if any(LEVEL_SEPARATOR in synonym for synonym in synonyms):
            raise InputError(f"A synonym cannot have “{LEVEL_SEPARATOR}” in it.")
        (self._term(name, indent) if name else self._owner(indent)).synonyms += synonyms

    def _owner(self, indent: int) -> Term:
        """Of a synonym on a line of its own: the term that it is indented under."""
        if not self._open:
            raise InputError("A synonym comes after its term.")
        return next((term for depth, term in self._open[::-1] if depth < indent), self._open[-1][1])

    def _term(self, name: str, indent: int) -> Term:
        outdented = bool(self._open) and indent < self._open[-1][0]
        if outdented and indent > self._open[0][0] and all(depth != indent for depth, _ in self._open):
            raise InputError(f"The indentation of {name!r} matches that of no term above it.")
        self._open = [(depth, term) for depth, term in self._open if depth < indent]
        path = self._open[-1][1].path if self._open else ()
        for level in parse_keyword(category[1] if (category := _CATEGORY.fullmatch(name)) else name):
            term = self.terms.setdefault(hierarchy_key((*path, level)), Term((*path, level)))
            path = term.path
        if len(path) > MAX_KEYWORD_DEPTH:
            raise LimitError(f"A keyword has {len(path)} levels, over the limit of {MAX_KEYWORD_DEPTH}.")
        if len(self.terms) > MAX_TERMS:
            raise LimitError(f"There are more terms than the limit of {MAX_TERMS:,}.")
        self._open.append((indent, term))
        return term


def _literal(name: str) -> str:
    """The format has no escape. Here a leading separator says that all the rest is the name."""
    is_markup = "{" in name or "}" in name or _CATEGORY.fullmatch(name) or _QUOTED.fullmatch(name)
    return LEVEL_SEPARATOR + name if is_markup else name


def write_vocabulary(terms: Iterable[Term]) -> str:
    """Each term must follow its parent, or a descendant of that."""
    lines = []
    for term in terms:
        indent = "\t" * (len(term.path) - 1)
        name = _literal(term.path[-1])
        lines += [f"{indent}{name}\n", *(f"{indent}\t{{{synonym}}}\n" for synonym in term.synonyms)]
    return "".join(lines)
