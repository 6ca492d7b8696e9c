import os
import select
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

import picsom
from painted_files import paint
from picsom.errors import InputError
from picsom.indexing.decoders import Decoders
from picsom.indexing.worker_pool import SERVED_LOCK, WorkerPool
from picsom.settings import Settings

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these use pipes, priorities and modes")


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60, **options)


def test_a_worker_ends_with_its_killed_parent():
    code = """
import os, time
from picsom.processes import process_executor
executor = process_executor(1)
print(executor.submit(os.getpid).result(), flush=True)
executor.submit(time.sleep, 100).result()
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        assert select.select([parent.stdout], [], [], 30)[0], "the worker still holds the output open"


def test_a_deadline_holds_while_another_thread_meets_its_own():
    ended = python("""
import threading, time
from picsom.processes import deadline
def quick():
    with deadline(50):
        pass
with deadline(0.5):
    threading.Thread(target=quick).start()
    time.sleep(20)
""")
    assert (ended.returncode, "Timeout" in ended.stderr) == (1, True)


def test_workers_yield_only_while_the_library_is_served(tmp_path):
    def niceness():
        with closing(WorkerPool(Settings(library=tmp_path, workers=1), threading.Event())) as pool:
            return next(pool.map(os.nice, [0]))

    assert niceness() == os.nice(0)
    with FileLock(tmp_path / SERVED_LOCK):
        assert niceness() == 19


def test_a_decoder_that_hangs_is_replaced_and_the_others_go_on(tmp_path):
    os.mkfifo(tmp_path / "hangs.png")
    paint().save(tmp_path / "a.png")
    with closing(Decoders(Settings(workers=2))) as decoders, ThreadPoolExecutor(6) as threads:
        decoders.decode(tmp_path / "a.png", 24)
        decoders._seconds = 0.5
        with pytest.raises(InputError, match="crashed or hung"):
            decoders.decode(tmp_path / "hangs.png", 24)
        decoders._seconds = 60
        decoded = threads.map(decoders.decode, [tmp_path / "a.png"] * 6, [24] * 6)
        assert [each.image.size for each in decoded] == [(24, 16)] * 6
        assert len(decoders._started) <= 2
        with pytest.raises(InputError, match="not a picture"):
            decoders.jpeg(b"some words, and no picture", 24, 90)


@pytest.fixture
def kernels(tmp_path):
    """A package whose kernel compiles in a constant from another file."""
    (package := tmp_path / "picsom").mkdir()
    shutil.copy(Path(picsom.__file__).with_name("jit.py"), package)
    (package / "__init__.py").touch()
    (package / "constants.py").write_text("SIZE = 1")
    (package / "kernel.py").write_text("""
from picsom.constants import SIZE
from picsom.jit import njit
@njit(cache=True)
def size():
    return SIZE
print(size(), len(size.stats.cache_hits))
""")
    return package


def test_a_kernel_is_cached_until_a_file_that_it_imports_changes(kernels):
    def run():
        return python("import picsom.kernel", cwd=kernels.parent).stdout.split()

    assert [run(), run()] == [["1", "0"], ["1", "1"]]
    (kernels / "constants.py").write_text("SIZE = 22")
    assert run() == ["22", "0"]


def test_a_kernel_runs_where_no_cache_can_be_written(kernels):
    (blocked := kernels / "__pycache__").touch()  # a file in a folder's place stops root too
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert python("import picsom.kernel", cwd=kernels.parent, env=os.environ | nowhere).stdout == "1 0\n"
