"""Builds each tower's graph once, keeps it in the user's cache, and opens it in ONNX Runtime."""

import os
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from platformdirs import user_cache_path

from picsom.models.runtime import ModelError, Precision, Runtime
from picsom.models.source import SOURCES, WEIGHTS

GRAPH_VERSION = 1
"""Raise it when a change to the code changes a graph: cached ones are then built again."""
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"

Tower = Literal["image", "text"]


def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def on_gpu(runtime: Runtime) -> bool:
    available = CUDA in _onnxruntime().get_available_providers()
    if runtime.device == "cuda" and not available:
        raise ModelError("This ONNX Runtime cannot use CUDA. Replace `onnxruntime` with `onnxruntime-gpu`.")
    return available and runtime.device != "cpu"


def graph_file(name: str, tower: Tower, runtime: Runtime) -> Path:
    """The tower's cached graph. If there is none, one process builds it while the others wait."""
    source = SOURCES[name]
    precision: Precision = "float16" if on_gpu(runtime) else "int8"
    precision = runtime.precision or precision
    folder = user_cache_path("picsom") / "models" / f"{source.name}-{source.revision[:8]}"
    path = folder / f"{tower}-{precision}-v{GRAPH_VERSION}.onnx"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                graph = _build(name, tower, source.fetch(WEIGHTS, runtime.folder), precision)
                _write_atomically(path, graph)
    return path


def open_session(name: str, tower: Tower, runtime: Runtime) -> Any:
    options = _onnxruntime().SessionOptions()
    options.intra_op_num_threads = runtime.threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    providers = [CUDA, CPU] if on_gpu(runtime) else [CPU]
    return _onnxruntime().InferenceSession(graph_file(name, tower, runtime), options, providers)


def _build(name: str, tower: Tower, checkpoint: Path, precision: Precision) -> bytes:
    # Imported here because a cached graph needs none of them.
    from safetensors.numpy import load_file

    from picsom.models import dinov2
    from picsom.models.graph import Graph
    from picsom.models.transformer import Weights

    graph = Graph(precision)
    outputs = dinov2.image_tower(graph, Weights(load_file(checkpoint)))
    return graph.model(outputs).SerializeToString()


def _write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)
