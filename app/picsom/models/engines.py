"""Chooses what runs a tower's blocks, and opens it. Each engine is imported only when it is chosen."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from picsom.arrays import Floats
from picsom.models.quantisation import balance
from picsom.models.runtime import Engine, ModelError, Runtime
from picsom.models.source import Source
from picsom.models.transformer import Block, Encoder, Tower
from picsom.models.x86 import cpu_has

GRAPH_VERSION = 1
"""Raise it when a change to the code changes a graph: cached ones are then built again."""
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def choose_engine(runtime: Runtime) -> Engine:
    if _on_gpu(runtime):
        return runtime.engine or "float16"
    has_avx2 = cpu_has("avx2", "fma")
    if runtime.engine == "x86" and not has_avx2:
        raise ModelError("The `x86` engine needs a CPU with AVX2 and FMA.")
    # Our kernels make no use of the 256-bit VNNI of recent laptops. ONNX Runtime does.
    ours = has_avx2 and (cpu_has("avx512vnni") or not cpu_has("avxvnni"))
    return runtime.engine or ("x86" if ours else "int8")


def open_encoder(source: Source, tower: Tower, runtime: Runtime) -> Encoder:
    engine = choose_engine(runtime)
    if engine == "x86":
        from picsom.models.x86.encoder import PackedEncoder

        return PackedEncoder(_blocks(tower, engine))

    options = _onnxruntime().SessionOptions()
    options.intra_op_num_threads = runtime.threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    providers = [CUDA, CPU] if _on_gpu(runtime) else [CPU]
    session = _onnxruntime().InferenceSession(graph_file(source, tower, engine), options, providers)
    if session.get_providers()[0] != providers[0]:
        raise ModelError("ONNX Runtime could not start CUDA. Check the driver, or use the `cpu` device.")

    def encode(batch: Floats) -> Floats:
        return session.run(None, {"tokens": batch})[0]

    def encode_singly(batch: Floats) -> Floats:
        return np.concatenate([encode(tokens[None]) for tokens in batch])

    # A quantised batch would share its scales, so that an image's vector would depend on its neighbours.
    return encode_singly if engine == "int8" else encode


def graph_file(source: Source, tower: Tower, engine: Engine) -> Path:
    """The tower's cached graph. If there is none, one process builds it while the others wait."""
    folder = source.cache_folder
    path = folder / f"{tower.name}-{engine}-v{GRAPH_VERSION}.onnx"
    if not path.exists():
        from filelock import FileLock

        from picsom.models.graph import build_graph

        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _write_atomically(
                    path, build_graph(_blocks(tower, engine), tower.gelu, engine).SerializeToString()
                )
    return path


def _blocks(tower: Tower, engine: Engine) -> Iterator[Block]:
    return map(balance, tower.blocks()) if engine in ("x86", "int8") else tower.blocks()


def _write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)


def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def _on_gpu(runtime: Runtime) -> bool:
    if runtime.device == "cpu":
        return False
    available = CUDA in _onnxruntime().get_available_providers()
    if runtime.device == "cuda" and not available:
        raise ModelError("This ONNX Runtime cannot use CUDA. Replace `onnxruntime` with `onnxruntime-gpu`.")
    return available
