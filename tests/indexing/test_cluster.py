import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from picsom import Example, Library


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler on loopback, and two workers that nothing restarts."""
    from distributed import Client

    def start(*words):
        process = stack.enter_context(subprocess.Popen([sys.executable, "-m", "dask", *words], cwd=tmp_path))
        stack.callback(process.kill)
        return process

    common = [
        "--host",
        "127.0.0.1",
        "--scheduler-file",
        "scheduler.json",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    with ExitStack() as stack:
        start("scheduler", "--port", "0", *common)
        workers = [start("worker", "--nthreads", "1", "--no-nanny", *common) for _ in range(2)]
        while not (tmp_path / "scheduler.json").exists():
            time.sleep(0.1)
        with Client(scheduler_file=tmp_path / "scheduler.json", set_as_default=False, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, workers


def test_a_cluster_that_loses_a_worker_gives_the_same_library_as_a_local_run(
    cluster, library, photos, tmp_path
):
    address, workers = cluster

    def kill_one_midway(progress):
        if progress.stage == "Reading pictures" and progress.done == 16:
            os.kill(workers[0].pid, signal.SIGKILL)

    with Library(tmp_path / "clustered", scheduler=address) as clustered:
        report = clustered.index(photos, profile="minimal", report=kill_one_midway)
        example = [Example(library.images.at("grass/red-0.png").id)]
        assert workers[0].wait(10) == -signal.SIGKILL
        assert (report.images, report.problems) == (120, [])
        assert clustered.queries.search(example) == library.queries.search(example)
