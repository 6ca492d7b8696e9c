"""Find all the images of something, and where in each it is.

``picsom.Library`` is the Python interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from picsom.library import Example, Filter, Library, Mark, QueryOptions, Scope, Selection

__all__ = ["Example", "Filter", "Library", "Mark", "QueryOptions", "Scope", "Selection"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts at once.
    if name in __all__:
        return getattr(import_module("picsom.library"), name)
    raise AttributeError(f"module 'picsom' has no attribute {name!r}")
