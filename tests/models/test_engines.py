import os
import subprocess
import sys

import pytest
from huggingface_hub import constants

from picsom.models import DINOV2, ModelError, Runtime, prepare
from picsom.models.engines import choose_engine
from picsom.models.source import WEIGHTS


def start(script, **environment):
    command = [sys.executable, "-c", f"from picsom.models import *; {script}"]
    return subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME moves the cache on Linux")
def test_two_processes_share_one_graph_and_replace_a_half_built_one(tmp_path):
    folder = tmp_path / "models"
    folder.mkdir()
    (folder / "dinov2-small").symlink_to(DINOV2.source.fetch(WEIGHTS, None).parent)
    script = f"import pathlib; prepare(DINOV2, Runtime(pathlib.Path({str(folder)!r}), engine='int8'))"

    def prepare_in(count):
        for process in [start(script, XDG_CACHE_HOME=str(tmp_path)) for _ in range(count)]:
            process.communicate()
            assert process.returncode == 0

    prepare_in(1)
    (graph,) = tmp_path.glob("picsom/**/*.onnx")
    whole = graph.read_bytes()
    graph.rename(graph.with_suffix(".partial")).write_bytes(whole[:1000])
    prepare_in(2)
    assert graph.read_bytes() == whole
    assert not graph.with_suffix(".partial").exists()


def test_a_cpu_without_avx2_gets_onnx_runtime():
    script = "from picsom.models.engines import choose_engine; print(choose_engine(Runtime()))"
    assert start(script, NUMBA_CPU_NAME="generic").communicate()[0].strip() == "int8"


def test_without_a_gpu_auto_takes_the_cpu_and_cuda_is_refused():
    if choose_engine(Runtime(device="auto")) == "float16":
        pytest.skip("this ONNX Runtime has CUDA")
    assert choose_engine(Runtime(device="auto")) == choose_engine(Runtime(device="cpu"))
    with pytest.raises(ModelError, match="onnxruntime-gpu"):
        prepare(DINOV2, Runtime(device="cuda"))


def test_cuda_that_is_compiled_in_but_does_not_work_is_passed_over_by_auto():
    script = (
        "import onnxruntime; from picsom.models.engines import *;"
        "onnxruntime.get_available_providers = lambda: [CUDA, CPU];"
        "print(choose_engine(Runtime(device='auto')) == choose_engine(Runtime()), flush=True);"
        "import sys; sys.stderr = sys.stdout; choose_engine(Runtime(device='cuda'))"
    )
    output = start(script, CUDA_VISIBLE_DEVICES="").communicate()[0]
    assert "True" in output.split()
    assert "ModelError: ONNX Runtime could not start CUDA" in output


def test_the_x86_engine_needs_neither_onnx_runtime_nor_a_cache_folder(x86, tmp_path):
    (tmp_path / "file").touch()
    script = (
        "import sys; sys.modules['onnx'] = sys.modules['onnxruntime'] = None;"
        "prepare(DINOV2, Runtime(device='auto')); print('ran', flush=True);"
        "sys.stderr = sys.stdout; prepare(DINOV2, Runtime(engine='int8'))"
    )
    cache = {"XDG_CACHE_HOME": str(tmp_path / "file"), "HF_HUB_CACHE": constants.HF_HUB_CACHE}
    output = start(script, **cache).communicate()[0]
    assert output.startswith("ran")
    assert "`onnx` extra" in output
