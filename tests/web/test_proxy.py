"""`picsom serve` behind nginx, with TLS and under a sub-path, as docs/deployment.md sets it up."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from painted_files import encode, paint, program
from picsom.limits import MAX_FAILED_LOGINS, MEGABYTE

MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"
PASSWORD = "a long phrase"
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    {temporary}
    server {{ listen 127.0.0.1:{ports[0]} ssl; {passing} }}
    server {{ listen 127.0.0.1:{ports[1]} ssl; {stripping} }}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def wait_for(port, process):
    while process.poll() is None:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        time.sleep(0.05)
    pytest.fail(f"{process.args} has ended")


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, indexed):
    """The certificate, and two ports: one passes the sub-path on, and the other strips it."""
    folder, nginx = tmp_path_factory.mktemp("proxy"), program("nginx")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=photos", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [program("openssl"), *request.split(), *names], cwd=folder, check=True, capture_output=True
    )
    backend, *ports = (free_port() for _ in range(3))
    location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        NGINX.format(
            temporary="".join(f"{kind}_temp_path {kind};" for kind in kinds),
            ports=ports,
            passing=location.replace(":8000;", f":{backend};"),
            stripping=location.replace(":8000;", f":{backend}/;"),
        )
    )
    settings = {
        "PICSOM_LIBRARY": str(shutil.copytree(indexed, folder / "library")),
        "PICSOM_PORT": str(backend),
        "PICSOM_ROOT_PATH": "/picsom",
        "PICSOM_ALLOWED_HOSTS": "photos.example",
        "PICSOM_PASSWORD": PASSWORD,
    }
    commands = {
        backend: [sys.executable, "-c", "from picsom.cli import main; main()", "serve"],
        ports[1]: [nginx, "-p", folder, "-c", "nginx.conf"],
    }
    with ExitStack() as stack:
        for port, command in commands.items():
            process = stack.enter_context(subprocess.Popen(command, env=os.environ | settings))
            stack.callback(process.terminate)
            wait_for(port, process)
        yield folder / "cert.pem", ports


def visitor(proxy, which=0, address="127.0.0.1"):
    certificate, ports = proxy
    transport = httpx.HTTPTransport(
        verify=ssl.create_default_context(cafile=certificate), local_address=address
    )
    base = f"https://127.0.0.1:{ports[which]}/picsom/"
    return httpx.Client(base_url=base, transport=transport, follow_redirects=True, timeout=60)


@pytest.mark.parametrize("which", [0, 1], ids=["passed on", "stripped"])
def test_a_visitor_logs_in_works_and_logs_out(proxy, which):
    with visitor(proxy, which) as client:
        client.headers["Origin"] = f"https://{client.base_url.netloc.decode()}"
        assert client.get("keywords").status_code == client.get("api/v1/status").status_code == 401

        page = client.post("login", data={"password": PASSWORD, "next": "/keywords"}).raise_for_status()
        [cookie] = client.cookies.jar
        assert (page.url, cookie.secure, cookie.path) == (client.base_url.join("keywords"), True, "/picsom")
        script = client.get(page.url.join(re.search(r'<script[^>]* src="(.*?)"', page.text)[1]))
        assert script.headers["content-type"].startswith("text/javascript")

        [image] = client.get("api/v1/images", params={"limit": 1}).json()["items"]
        assert client.get(f"api/v1/images/{image['id']}/picture").headers["content-type"] == "image/jpeg"
        upload = encode(paint(size=(1000, 1000)), "BMP")
        assert len(upload) > MEGABYTE, "which is nginx's own limit"
        client.post("api/v1/uploads", files={"file": upload}).raise_for_status()

        assert client.post("logout").url == client.base_url
        assert client.get("api/v1/status").status_code == 401


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have one loopback address")
def test_one_visitors_wrong_guesses_do_not_lock_out_another(proxy):
    with visitor(proxy, address="127.0.0.2") as guesser, visitor(proxy, address="127.0.0.3") as owner:
        answers = [guesser.post("login", data={"password": "wrong"}) for _ in range(MAX_FAILED_LOGINS + 1)]
        assert answers[-1].status_code == 429
        assert owner.post("login", data={"password": PASSWORD}).status_code == 200
