"""numba's `njit`, with a cache that is never stale and never required."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

_SOURCES = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from (picsom[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def njit(*, cache: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        kernel = numba.jit(nopython=True, **options)(function)
        if cache and not numba.config.DISABLE_JIT:
            with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
                kernel.enable_caching()
                # numba looks at the kernel's own file alone, though it compiles in what that imports.
                kernel._cache._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))
        return kernel

    return decorate


@cache
def _stamp(source: Path) -> bytes:
    """A digest of the file and of all PicSOM's modules that it imports, directly or not."""
    digest, reached = hashlib.sha256(), [source]
    for path in reached:
        digest.update(text := path.read_bytes())
        reached += [each for each in dict.fromkeys(_imported(text)) if each not in reached]
    return digest.digest()


def _imported(text: bytes) -> Iterator[Path]:
    for module, names in _IMPORT.findall(text):
        base = _SOURCES.joinpath(*module.decode().split("."))
        members = (base / f"{name}.py" for name in re.findall(r"\w+", names.decode()))
        yield from filter(Path.is_file, (base.with_suffix(".py"), base / "__init__.py", *members))
