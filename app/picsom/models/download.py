"""Download one file of the Hugging Face hub, going on from where an earlier attempt stopped.

The hub's own download starts again from nothing after an interruption, and reports on the machine that
it runs on. This is a plain request on the hub's client, which honours its settings: proxies, HF_ENDPOINT,
HF_HUB_OFFLINE and HF_HUB_DOWNLOAD_TIMEOUT.
"""

import time
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout
from huggingface_hub import constants, get_session

from picsom.models.runtime import ModelError, Watch

WATCH_SECONDS = 0.2


def download(url: str, path: Path, watch: Watch) -> None:
    """If another process is at it, wait for that. A connection that breaks is made again while that helps."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_name(f"{path.name}.lock"), timeout=WATCH_SECONDS)
        while not path.exists():
            with suppress(Timeout), lock:
                if not path.exists() and _attempt(url, partial, watch):
                    partial.replace(path)
                continue
            watch(_size(partial), None)
    except (OSError, httpx2.HTTPError) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"Cannot download {url} ({cause}). Connect to the network and index again, "
            "or name a folder that holds the models in PICSOM_MODELS."
        ) from error


def _attempt(url: str, partial: Path, watch: Watch) -> bool:
    """Whether the file is whole now. It raises if it has not grown."""
    before = _size(partial)
    try:
        _append_rest(url, partial, watch)
    except httpx2.TransportError:
        if _size(partial) <= before:
            raise
        return False
    return True


def _append_rest(url: str, partial: Path, watch: Watch) -> None:
    # The last byte is asked for again, since a range that starts at a whole file's end would be refused.
    start = max(0, _size(partial) - 1)
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    seconds = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", url, headers=headers, timeout=seconds, follow_redirects=True) as answer:
        answer.raise_for_status()
        done = start if answer.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        length = answer.headers.get("Content-Length")
        total, told = done + int(length) if length else None, 0.0
        with partial.open("ab") as file:
            file.truncate(done)
            watch(done, total)
            for chunk in answer.iter_bytes():
                done += file.write(chunk)
                if time.monotonic() - told > WATCH_SECONDS:
                    told = time.monotonic()
                    watch(done, total)
    watch(done, total)


def _size(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0
