"""Read a table of paths and keywords as spreadsheets and people write it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from picsom.errors import InputError
from picsom.files.cells import is_guarded
from picsom.files.formats import IMAGE_SUFFIXES, is_image_name
from picsom.files.keywords import LEVEL_SEPARATOR, Hierarchy, clean_hierarchy

_SEPARATORS = ",;\t|"
_ROWS_TO_JUDGE_BY = 100

# Headings are compared in lower case, with nothing but their letters. The surest path heading is first.
_PATH_HEADINGS = (
    *("path", "filepath", "relativepath", "fullpath", "imagepath", "sourcefile", "filename", "file"),
    *("imagefile", "imagename", "image", "picture", "photo", "name"),
)
_SINGULAR_HEADINGS = ("keyword", "tag", "label", "class", "classname", "category")
_KEYWORD_HEADINGS = (
    *_SINGULAR_HEADINGS,
    *("keywords", "tags", "labels", "classes", "categories", "subject", "subjects", "hierarchicalsubject"),
)
_UNSPLIT_ROW = re.compile(rf"({'|'.join(map(re.escape, IMAGE_SUFFIXES))})[\s{_SEPARATORS}]+\w", re.IGNORECASE)

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class _Layout:
    separator: str
    first_line: int
    """Titles and the header come before it."""
    path_column: int
    headings: tuple[str, ...] = ()
    """Empty when every column but the path's holds keywords."""

    def heading(self, column: int) -> str:
        """A column without a heading goes on with the one before it, as in `a.jpg,cat,dog`."""
        if not self.headings:
            return "keywords"
        return next(filter(None, reversed(self.headings[: column + 1])), "")


def read_table(text: str) -> Iterator[tuple[int, str, Hierarchy]]:
    """The line, path and keyword of each pair."""
    layout = _find_layout(text)
    for line, cells in _rows(text, layout.separator, strict=True):
        if line >= layout.first_line and not _is_remark(cells):
            try:
                yield from ((line, path, keyword) for path, keyword in _read_row(cells, layout))
            except InputError as error:
                raise type(error)(f"line {line}: {error}") from None


def _rows(text: str, separator: str, strict: bool) -> Iterator[_Row]:
    """The rows that are not empty, each with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: the row cannot be split ({error}). Check its quotes.") from None


def _find_layout(text: str) -> _Layout:
    """Go by a header if there is one, and otherwise by where the images' names are."""
    samples = {each: list(islice(_rows(text, each, strict=False), _ROWS_TO_JUDGE_BY)) for each in _SEPARATORS}
    for separator, rows in samples.items():
        for line, cells in rows:
            if (column := _path_column(cells)) is not None:
                return _Layout(separator, line + 1, column, tuple(map(_heading, cells)))

    separator = max(samples, key=lambda each: sum(_is_data(cells) for _, cells in samples[each]))
    above: _Row = (0, [])
    for line, cells in samples[separator]:
        if _is_data(cells):
            if _is_unclear(above[1]):
                raise InputError(
                    f"line {above[0]}: it is not clear which of {', '.join(above[1])} hold keywords. "
                    'Head the columns "path" and "keywords".'
                )
            first = next(line for line, cells in samples[separator] if _names_image(cells))
            return _Layout(separator, first, [is_image_name(cell) for cell in cells].index(True))
        above = line, cells
    raise InputError('no row has a picture and a keyword. Start with the header "path,keyword".')


def _heading(cell: str) -> str:
    return "".join(filter(str.isalpha, cell.lower()))


def _path_column(cells: list[str]) -> int | None:
    """The column of paths, if this row is a header."""
    headings = [_heading(cell) for cell in cells]
    if any(map(is_image_name, cells)) or not any(heading in _KEYWORD_HEADINGS for heading in headings):
        return None
    return next((headings.index(name) for name in _PATH_HEADINGS if name in headings), None)


def _is_unclear(header: list[str]) -> bool:
    """A title, or two headings in another language, are safe to pass over. "path,caption" is not."""
    headings = [_heading(cell) for cell in header if cell]
    return len(headings) > 2 or (len(headings) == 2 and any(name in _PATH_HEADINGS for name in headings))


def _is_data(cells: list[str]) -> bool:
    return any(map(is_image_name, cells)) and len(list(filter(None, cells))) > 1


def _names_image(cells: list[str]) -> bool:
    return any(is_image_name(cell) or _UNSPLIT_ROW.search(cell) for cell in cells)


def _is_remark(cells: list[str]) -> bool:
    """A comment, or the header again where two files were joined."""
    if any(map(is_image_name, cells)):
        return False
    return cells[0].startswith("#") or _path_column(cells) is not None


def _read_row(cells: list[str], layout: _Layout) -> Iterator[tuple[str, Hierarchy]]:
    path = cells[layout.path_column] if layout.path_column < len(cells) else ""
    if not is_image_name(path) and _UNSPLIT_ROW.search(path):
        raise InputError(f"{path!r} is not split by {layout.separator!r}, as the other rows are.")
    for column, cell in enumerate(cells):
        heading = layout.heading(column)
        if column == layout.path_column or heading not in _KEYWORD_HEADINGS:
            if cell and column >= len(layout.headings) > 0:
                raise InputError(f"{cell!r} is in a column without a heading.")
            continue
        for keyword in _split_cell(cell, heading):
            if not path:
                raise InputError(f"the keyword {keyword[-1]!r} has no path beside it.")
            yield path[1:] if is_guarded(path) else path, keyword


def _split_cell(cell: str, heading: str) -> list[Hierarchy]:
    """Under a heading in the singular, a comma is part of the keyword: "Turku, Finland"."""
    if is_guarded(cell):
        parts = [cell[1:]]
    else:
        parts = re.split("[;\n]" if heading in _SINGULAR_HEADINGS else "[;\n,]", cell)
    return list(filter(None, (clean_hierarchy(part.split(LEVEL_SEPARATOR)) for part in parts)))
