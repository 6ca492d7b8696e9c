import re

import pytest
from fastapi.testclient import TestClient

from picsom.web import create_app


@pytest.mark.parametrize("prefix", ["", "/photos"], ids=["stripped by the proxy", "passed on"])
def test_root_path_serves_pages_their_files_and_the_api(library, prefix):
    library.settings = library.settings.read(root_path="/photos/")
    client = TestClient(create_app(library), f"http://localhost{prefix}/")
    files = re.findall(r'"(static/[^"]+)"', client.get("map").text)
    assert len(files) > 5
    assert {client.get(address).status_code for address in [*files, "api/v1/status"]} == {200}
    assert client.get("openapi.json").json()["servers"] == [{"url": "/photos"}]


def test_browsers_keep_only_the_files_whose_address_has_a_version(api):
    versioned = re.search(r'"(static/\w+/js/shell.js)"', api.get("http://localhost/").text)[1]
    assert "immutable" in api.get(f"http://localhost/{versioned}").headers["cache-control"]
    assert api.get("http://localhost/static/js/shell.js").headers["cache-control"] == "no-cache"
