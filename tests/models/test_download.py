"""Downloads that fail, hang or are interrupted, against a stand-in for the hub."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants

from picsom import Example
from picsom.indexing import profiles
from picsom.models import ModelError
from picsom.models.source import WEIGHTS, Source
from toy_network import toy_pair

CONTENT = np.random.default_rng(0).bytes(300_000)
FILES = {WEIGHTS: hashlib.sha256(CONTENT).hexdigest()}
SOURCE = Source("tests/toy", "1", FILES)


class Hub(BaseHTTPRequestHandler):
    """Answers each request as the next word of the server's script says, and then properly."""

    def do_GET(self):
        self.server.requests.append(self.headers)
        manner = self.server.script.pop(0) if self.server.script else "well"
        if manner == "refuse":
            return self.send_error(503)
        if manner == "say nothing":
            return self.server.ending.wait()
        start = 0 if manner == "ignore range" else int(self.headers["Range"][6:-1])
        body = bytes(len(CONTENT)) if manner == "garble" else CONTENT[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:100_000] if manner in ("break off", "stall") else body)
        return manner == "stall" and self.server.ending.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.script, server.requests, server.ending = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.5)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield server
        server.ending.set()
        server.shutdown()


def starts(hub):
    return [int(request["Range"][6:-1]) for request in hub.requests]


def test_a_file_is_fetched_once_and_nothing_is_told_about_the_machine(hub):
    assert [SOURCE.fetch(WEIGHTS, None).read_bytes() for _ in range(2)] == [CONTENT] * 2
    (request,) = hub.requests
    assert request["User-Agent"].count("/") == 1
    assert "Authorization" not in request


@pytest.mark.parametrize("mishap", ["break off", "stall"])
def test_a_broken_connection_goes_on_from_where_it_was(hub, mishap):
    hub.script = [mishap, mishap]
    assert SOURCE.fetch(WEIGHTS, None).read_bytes() == CONTENT
    assert starts(hub) == [0, 99_999, 199_998]


def test_a_server_that_ignores_ranges_still_gives_the_right_file(hub):
    hub.script = ["break off", "ignore range"]
    assert SOURCE.fetch(WEIGHTS, None).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("mishap", "cause"), [("refuse", "503"), ("say nothing", "timed out"), ("garble", "damaged")]
)
def test_a_failure_names_its_cause_and_the_next_attempt_works(hub, mishap, cause):
    hub.script = [mishap]
    with pytest.raises(ModelError, match=cause):
        SOURCE.fetch(WEIGHTS, None)
    assert SOURCE.fetch(WEIGHTS, None).read_bytes() == CONTENT


@pytest.mark.parametrize("at", [1, len(CONTENT)])
def test_an_interrupted_download_keeps_what_had_arrived(hub, at):
    def interrupt(done, total):
        if done >= at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        SOURCE.fetch(WEIGHTS, None, interrupt)
    assert SOURCE.fetch(WEIGHTS, None).read_bytes() == CONTENT
    assert starts(hub)[1] > 0


def test_two_at_once_download_once(hub):
    hub.script = ["stall"]
    other = threading.Thread(target=SOURCE.fetch, args=[WEIGHTS, None])
    other.start()
    assert SOURCE.fetch(WEIGHTS, None).read_bytes() == CONTENT
    other.join()
    assert starts(hub) == [0, 99_999]


def test_without_its_second_model_a_library_works_and_says_why(hub, library, monkeypatch):
    profile = replace(profiles.PROFILES["minimal"], later=(toy_pair("fetched", files=FILES),))
    monkeypatch.setitem(profiles.PROFILES, "minimal", profile)
    hub.script = ["refuse"]
    assert library.index().missing == library.status().words_error
    assert all(word in library.status().words_error for word in ("Toy", "503"))
    assert library.queries.search([Example(library.images.at("grass/red-0.png").id)]).results

    seen = []
    assert library.index(report=seen.append).missing is None
    assert library.status().words_error is None
    downloading = [(step.stage, step.done, step.total) for step in seen if step.unit == "bytes"]
    assert downloading[-1] == ("Downloading Toy", len(CONTENT), len(CONTENT))
    assert "toy-images" in [info.space for info in library.maps.listing()]
