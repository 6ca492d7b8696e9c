from fastapi.testclient import TestClient

from picsom.web import create_app


def test_a_request_that_meets_damaged_bytes_names_the_remedy(library):
    labels = next(library.settings.library.glob("derived/*/pictures/labels"))
    labels.write_bytes(bytes(labels.stat().st_size))
    address = f"/api/v1/images/{library.images.at('grass/red-0.png').id}/segments"
    with TestClient(create_app(library), "http://localhost", raise_server_exceptions=False) as client:
        assert "`picsom check` rebuilds" in client.get(address).json()["detail"]
        library.check()
        assert client.get(address).status_code == 200


def test_any_other_failure_does_not_blame_the_index(library, monkeypatch):
    monkeypatch.setattr(library.folders, "listing", lambda: 1 / 0)
    with TestClient(create_app(library), "http://localhost", raise_server_exceptions=False) as client:
        detail = client.get("/api/v1/folders").json()["detail"]
    assert detail == "PicSOM failed (ZeroDivisionError); its log has the details."
