import re
from pathlib import Path

from picsom.web import create_app
from serving import served

MANUAL = (Path(__file__).parents[2] / "docs/api.md").read_text()


def test_manual_lists_exactly_the_routes(api):
    paths = api.get("http://localhost/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path.removeprefix('/api/v1')}" for path in paths for method in paths[path]}
    assert set(re.findall(r"^\| `(\w+ /\S+)`", MANUAL, re.MULTILINE)) == routes


def test_manuals_examples_run(library, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    code, made = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), {}
    assert code.count("http://") == code.count("http://127.0.0.1:8000/") == 1
    with served(create_app(library)) as address:
        exec(code.replace("http://127.0.0.1:8000/", address), made)
        made["api"].close()
    assert made["png"].startswith(b"\x89PNG")
    assert len(made["coco"]["images"]) == len(made["found"]) > 10
