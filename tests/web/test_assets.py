import mimetypes

from fastapi.testclient import TestClient

from picsom.web.assets import Assets


def test_a_script_is_a_script_whatever_the_system_calls_it(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")  # as in many a Windows registry
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    assert (
        TestClient(Assets("no-cache")).get("/js/api.js").headers["content-type"].startswith("text/javascript")
    )
