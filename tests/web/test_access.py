import re
from itertools import count

import pytest
from argon2 import PasswordHasher
from fastapi import FastAPI, Request, Response
from fastapi.testclient import TestClient

from picsom.errors import InputError
from picsom.limits import MAX_FAILED_LOGINS, MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES
from picsom.settings import Settings
from picsom.web.access import credentials, protect

PASSWORD = "kesäinen järvi"
CHEAP_HASH = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(PASSWORD)
PICTURE = "/api/v1/images/1/thumbnail"


def protected(**settings):
    app, numbers = FastAPI(), count()

    @app.post("/api/v1/queries", status_code=201)
    def start(response: Response):
        response.headers["Location"] = f"queries/q{next(numbers)}"

    @app.api_route("/{path:path}", methods=["GET", "POST", "DELETE"])
    async def anything(request: Request):
        return {"read": len(await request.body())}

    protect(app, Settings(**settings))
    return app


def client_of(app, url="http://localhost:8000", address="127.0.0.1", **options):
    return TestClient(app, base_url=url, client=(address, 50000), follow_redirects=False, **options)


def log_in(client, password=PASSWORD, **form):
    return client.post("login", data={"password": password, **form})


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:1", "127.0.0.1:8000", "[::1]:8000", "[::1]"])
def test_loopback_needs_no_password(host):
    assert client_of(protected()).get(PICTURE, headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["photos.example", "localhost.example", "127.0.0.1.example", "192.0.2.1", ""]
)
def test_other_host_names_are_refused(host):
    answer = client_of(protected()).get(PICTURE, headers={"Host": host})
    assert answer.status_code == 400
    assert "PICSOM_ALLOWED_HOSTS" in answer.json()["detail"]


@pytest.mark.parametrize(
    "settings", [{"host": "0.0.0.0"}, {"host": "::"}, {"allowed_hosts": "photos.example"}]
)
def test_a_reachable_server_does_not_start_without_a_secret(settings):
    with pytest.raises(InputError, match="PICSOM_PASSWORD"):
        protected(**settings)


def test_an_outside_client_is_refused_whatever_host_it_names():
    assert client_of(protected(), address="192.0.2.1").get(PICTURE).status_code == 403


def test_allowed_hosts_narrow_the_names():
    app = protected(api_token="secret", allowed_hosts="photos.example")
    statuses = [
        client_of(app, f"http://{host}").get(PICTURE).status_code for host in ("photos.example", "x.example")
    ]
    assert statuses == [401, 400]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://proxy.example"}, 200),
        ({"Origin": "http://localhost:8000"}, 200),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_cross_site_writes_are_refused(headers, status):
    client = client_of(protected())
    assert client.post("/api/v1/keywords", headers=headers).status_code == status
    assert client.get("/", headers=headers).status_code == 200


def test_refusals_and_answers_carry_a_strict_policy():
    client = client_of(protected(api_token="secret"))
    for path in ("/static/a.css", "/", PICTURE):
        policy = client.get(path).headers["Content-Security-Policy"]
        assert "default-src 'self'" in policy
        assert "unsafe" not in policy


@pytest.mark.parametrize("setting", [PASSWORD, CHEAP_HASH], ids=["plain", "hashed"])
def test_the_password_covers_pictures(setting):
    client = client_of(protected(password=setting))
    assert client.get(PICTURE).status_code == 401
    assert log_in(client, "wrong").status_code == 401
    assert client.get(PICTURE).status_code == 401
    assert "HttpOnly" in log_in(client).headers["Set-Cookie"]
    assert client.get(PICTURE).status_code == 200


def test_a_broken_hash_is_named():
    with pytest.raises(InputError, match="argon2"):
        protected(password="$argon2id=19=65536")


def test_logging_out_ends_the_session_on_the_server():
    client = client_of(protected(password=CHEAP_HASH))
    cookie = log_in(client).headers["Set-Cookie"].partition(";")[0]
    assert client.get(PICTURE, headers={"Cookie": cookie}).status_code == 200
    client.post("/logout")
    assert client.get(PICTURE, headers={"Cookie": cookie}).status_code == 401


def test_nothing_that_the_browser_kept_is_good_after_logging_out():
    client = client_of(protected(password=CHEAP_HASH))
    log_in(client)
    assert client.get(PICTURE).headers["Vary"] == "Cookie"
    assert client.post("/logout").headers["Clear-Site-Data"] == '"cache"'
    assert not client.cookies


def test_a_program_gets_in_with_the_token_alone():
    client = client_of(protected(api_token="secret", password=CHEAP_HASH))
    sent = ["Bearer secret", "Bearer wrong", "Bearer ", "Basic secret"]
    assert [client.get(PICTURE, headers={"Authorization": each}).status_code for each in sent] == [
        200,
        401,
        401,
        401,
    ]


def test_without_a_token_no_bearer_gets_in():
    client = client_of(protected(password=CHEAP_HASH))
    assert client.get(PICTURE, headers={"Authorization": "Bearer "}).status_code == 401


def test_guessing_pauses_that_network_alone_and_for_a_while(monkeypatch):
    app = protected(password=CHEAP_HASH, api_token="secret")
    for number in range(MAX_FAILED_LOGINS):
        assert log_in(client_of(app, address=f"2001:db8::{number}"), "wrong").status_code == 401
    guesser = client_of(app, address="2001:db8::99")
    assert log_in(guesser).status_code == 429
    assert guesser.get(PICTURE, headers={"Authorization": "Bearer secret"}).status_code == 429
    assert log_in(client_of(app, address="192.0.2.1")).status_code == 303
    monkeypatch.setattr(credentials, "_PAUSE_SECONDS", 0)
    assert log_in(guesser).status_code == 303


def test_login_under_a_sub_path_returns_to_the_page_asked_for():
    client = client_of(protected(password=CHEAP_HASH), root_path="/photos")
    page = client.get("/photos/queries/7?round=2")
    action, wanted = re.search(r'action="(.*?)".*?name="next" value="(.*?)"', page.text, re.DOTALL).groups()
    form = {"password": PASSWORD, "next": wanted}
    answer = client.post(page.url.join(action), data=form, follow_redirects=True)
    assert (answer.status_code, answer.url) == (200, page.url)
    assert [cookie.path for cookie in client.cookies.jar] == ["/photos"]


@pytest.mark.parametrize("wanted", ["//other.example", "https://other.example", "/\\other.example"])
def test_login_never_leads_to_another_site(wanted):
    answer = log_in(client_of(protected(password=CHEAP_HASH)), next=wanted)
    assert answer.url.join(answer.headers["Location"]).host == "localhost"


def test_read_only_visitors_change_only_queries_that_visitors_started():
    client = client_of(protected(read_only=True))
    assert client.get(PICTURE).status_code == 200
    assert client.post("/api/v1/queries").status_code == 201
    assert client.post("/api/v1/queries/q0/rounds").status_code == 200
    assert client.post("/api/v1/queries/owners/rounds").status_code == 403
    assert client.delete("/api/v1/queries/owners").status_code == 403
    assert client.post("/api/v1/keywords").status_code == 403
    assert client.post("/api/v1/queries/q0/save").status_code == 403
    undone = [
        client.post(f"/api/v1/history/undo{asked}") for asked in ("?query=q0", "?query=owners", "?change=1")
    ]
    assert [answer.status_code for answer in undone] == [200, 403, 403]


@pytest.mark.parametrize("path", ["/api/v1/keywords", "/login"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused(path, chunked):
    client = client_of(protected(api_token="secret"))
    body = bytes(MAX_REQUEST_BYTES + 1)
    answer = client.post(
        path, content=iter([body]) if chunked else body, headers={"Authorization": "Bearer secret"}
    )
    assert answer.status_code == 413
    assert "4 MB" in answer.json()["detail"]


def test_uploads_have_their_own_limit():
    client = client_of(protected())
    assert client.post("/api/v1/uploads", content=bytes(MAX_REQUEST_BYTES + 1)).status_code == 200
    assert (
        client.post("/api/v1/uploads", headers={"Content-Length": str(MAX_UPLOAD_BYTES + 1)}).status_code
        == 413
    )
