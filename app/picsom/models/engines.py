"""Chooses what runs a tower's blocks, and opens it. Each engine is imported only when it is chosen."""

import os
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from picsom.arrays import Floats
from picsom.models.derived import cached_file
from picsom.models.quantisation import balance
from picsom.models.runtime import Engine, ModelError, Runtime
from picsom.models.source import Source
from picsom.models.transformer import Block, Encoder, Tower
from picsom.models.x86 import cpu_has

BUILD_VERSION = 1
"""Raise it when a change to the code changes a graph or packed weights: cached ones are then built again."""
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def choose_engine(runtime: Runtime) -> Engine:
    if _on_gpu(runtime):
        return runtime.engine or "float16"
    has_avx2 = cpu_has("avx2", "fma")
    if runtime.engine == "x86" and not has_avx2:
        raise ModelError("The `x86` engine needs a CPU with AVX2 and FMA.")
    return runtime.engine or ("x86" if has_avx2 else "int8")


def open_encoder(source: Source, tower: Tower, runtime: Runtime) -> Encoder:
    engine = choose_engine(runtime)
    if engine == "x86":
        from picsom.models.x86.encoder import LAYOUT, PackedEncoder, pack_blocks

        path = source.cache_folder / f"{tower.name}-{LAYOUT}-v{BUILD_VERSION}.npy"
        return PackedEncoder(cached_file(path, lambda: pack_blocks(_blocks(tower, engine))))

    options = _onnxruntime().SessionOptions()
    options.intra_op_num_threads = runtime.threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = source.cache_folder / f"{tower.name}-{engine}-v{BUILD_VERSION}.onnx"
    graph = cached_file(path, lambda: _graph(tower, engine))
    session = _onnxruntime().InferenceSession(graph, options, [CUDA, CPU] if _on_gpu(runtime) else [CPU])

    def encode(batch: Floats) -> Floats:
        return session.run(None, {"tokens": batch})[0]

    def encode_singly(batch: Floats) -> Floats:
        return np.concatenate([encode(tokens[None]) for tokens in batch])

    # A quantised batch would share its scales, so that an image's vector would depend on its neighbours.
    return encode_singly if engine == "int8" else encode


def _graph(tower: Tower, engine: Engine) -> bytes:
    from picsom.models.graph import build_graph

    return build_graph(_blocks(tower, engine), tower.gelu, engine).SerializeToString()


def _blocks(tower: Tower, engine: Engine) -> Iterator[Block]:
    return map(balance, tower.blocks()) if engine in ("x86", "int8") else tower.blocks()


def _has_onnxruntime() -> bool:
    return all(find_spec(package) for package in ("onnx", "onnxruntime"))


def _onnxruntime() -> Any:
    if not _has_onnxruntime():
        raise ModelError("Networks need ONNX Runtime on this machine: install PicSOM's `onnx` extra.")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def _on_gpu(runtime: Runtime) -> bool:
    if runtime.device == "cpu":
        return False
    fault = _cuda_fault()
    if fault and runtime.device == "cuda":
        raise ModelError(fault)
    return not fault


@cache
def _cuda_fault() -> str | None:
    """The available providers are those that were compiled in. Only a run shows that one works."""
    if not _has_onnxruntime() or CUDA not in _onnxruntime().get_available_providers():
        return "CUDA needs the packages `onnx` and `onnxruntime-gpu`, and not `onnxruntime`."
    from picsom.models.graph import trial_graph

    try:
        session = _onnxruntime().InferenceSession(trial_graph().SerializeToString(), providers=[CUDA, CPU])
        session.run(None, {"tokens": np.ones((1, 2, 2), np.float32)})
    except Exception as error:  # ONNX Runtime's errors share no other base.
        return f"ONNX Runtime could not start CUDA ({error}). Check the driver, or use the `cpu` device."
    if session.get_providers()[0] != CUDA:
        return "ONNX Runtime could not start CUDA. Check the driver, or use the `cpu` device."
    return None
