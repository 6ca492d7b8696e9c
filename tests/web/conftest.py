import pytest
from fastapi.testclient import TestClient

from picsom.web import create_app


@pytest.fixture
def api(library):
    """A client whose relative addresses lie under /api/v1."""
    with TestClient(create_app(library), "http://localhost/api/v1/") as client:
        yield client


@pytest.fixture
def ids(api):
    """The ids of the images that have all these keywords."""

    def having(*keywords):
        items = api.get("images", params={"keywords": keywords, "limit": 1000}).json()["items"]
        return [item["id"] for item in items]

    return having
