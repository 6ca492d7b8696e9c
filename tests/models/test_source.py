import os
import socket
import subprocess
import sys
from hashlib import sha256

import pytest

from picsom.models import DINOV2, ModelError, Runtime, prepare
from picsom.models.source import WEIGHTS, Source


@pytest.fixture
def prepare_offline():
    """Runs `prepare` in a process whose hub is a port of our own that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "no_proxy": "127.0.0.1"}

        def run(folder="None", **environment):
            script = (
                f"from pathlib import Path; from picsom.models import *; prepare(DINOV2, Runtime({folder}))"
            )
            return subprocess.run(
                [sys.executable, "-c", script],
                env=os.environ | offline | environment,
                capture_output=True,
                text=True,
            )

        yield run


def test_offline_error_comes_at_once(prepare_offline, tmp_path):
    errors = prepare_offline(HF_HUB_CACHE=str(tmp_path)).stderr
    assert "ModelError: Cannot download http://127.0.0.1" in errors
    assert "Retrying" not in errors


def test_a_fetched_model_needs_no_network(prepare_offline):
    prepare(DINOV2, Runtime())
    assert prepare_offline().returncode == 0


def test_a_model_in_a_folder_needs_no_network(prepare_offline, tmp_path):
    (tmp_path / "dinov2-small").symlink_to(DINOV2.source.fetch(WEIGHTS, None).parent)
    assert prepare_offline(f"Path({str(tmp_path)!r})", HF_HUB_CACHE=str(tmp_path / "hub")).returncode == 0


def test_a_missing_file_is_named_with_the_command_that_fetches_it(tmp_path):
    with pytest.raises(ModelError, match=r"model\.safetensors.*hf download facebook/dinov2-small"):
        prepare(DINOV2, Runtime(folder=tmp_path))


def test_a_half_copied_file_is_refused(tmp_path):
    (tmp_path / "dinov2-small").mkdir()
    (tmp_path / "dinov2-small" / WEIGHTS).write_bytes(
        DINOV2.source.fetch(WEIGHTS, None).read_bytes()[:100_000]
    )
    with pytest.raises(ModelError, match="damaged"):
        prepare(DINOV2, Runtime(folder=tmp_path))


def test_a_file_that_was_sound_is_checked_again_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    source, path = (
        Source("tests/toy", "1", {WEIGHTS: sha256(b"right").hexdigest()}),
        tmp_path / "toy" / WEIGHTS,
    )
    path.parent.mkdir()
    path.write_bytes(b"right")
    assert source.fetch(WEIGHTS, tmp_path) == path
    path.write_bytes(b"wrong")
    os.utime(path, (0, 0))
    with pytest.raises(ModelError, match="damaged"):
        source.fetch(WEIGHTS, tmp_path)
