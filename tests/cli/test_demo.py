import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx


def test_the_demo_works_with_no_model_and_its_rounds_find_the_subject(tmp_path):
    command = [Path(sys.executable).with_name("picsom"), "demo", "--library", tmp_path, "--port", "0"]
    no_models = os.environ | {"PICSOM_MODELS": str(tmp_path / "none")}
    with subprocess.Popen(command, env=no_models, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert "Getting the demo ready" in server.stderr.readline()
            assert any("uses the `classic` profile" in line for line in server.stderr)
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            with httpx.Client(base_url=f"{url}api/v1", timeout=120, trust_env=False) as api:
                while (status := api.get("/status").json())["progress"]:
                    time.sleep(0.2)
                cups = [image["id"] for image in api.get("/images?keywords=coffee").json()["items"]]
                answer = api.post("/queries", json={"examples": [{"image": cups[0]}]}).json()
                for _ in range(3):
                    shown = {result["image"] for result in answer["results"]}
                    marks = {"relevant": list(shown & set(cups)), "nonrelevant": list(shown - set(cups))}
                    answer = api.post(f"/queries/{answer['id']}/rounds", json=marks).json()
                found = api.get(f"/queries/{answer['id']}/found").json()["total"]
        finally:
            server.terminate()
        server.communicate()
    assert (status["images"], status["problems"], server.returncode) == (300, 0, 0)
    # Sixty pictures drawn at random would hold a fifth of them.
    assert found > 0.4 * len(cups)
