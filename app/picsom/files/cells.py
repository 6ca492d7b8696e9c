"""Keep text as text in a spreadsheet's cell, and get it back."""

import re

# A spreadsheet would run it as a formula, or a keyword file's reader would split it.
_NEEDS_GUARD = re.compile(r"^'*[=+\-@\t\r]|;")


def guard(text: str) -> str:
    return "'" + text if _NEEDS_GUARD.search(text) else text


def is_guarded(cell: str) -> bool:
    """Whether the first character is `guard`'s apostrophe, and not part of the text, as in '80s."""
    return cell.startswith("'") and _NEEDS_GUARD.search(cell[1:]) is not None
