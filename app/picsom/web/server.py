"""Run the app on uvicorn."""

import signal
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from picsom.errors import ConflictError
from picsom.settings import Settings


class Server:
    """Takes its port at once, so that a taken one is reported before any work begins."""

    def __init__(self, app: FastAPI, settings: Settings) -> None:
        host, is_ipv6 = settings.host, ":" in settings.host
        try:
            family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
            self._socket = socket.create_server((host, settings.port), family=family)
        except OSError as error:
            raise ConflictError(
                f"PicSOM cannot listen on {host}, port {settings.port}: {error.strerror}. Try another --port."
            ) from error
        # Connections inherit this. Without it, every answer waits 40 ms for the client's acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{f'[{host}]' if is_ipv6 else host}:{self._socket.getsockname()[1]}/"
        self._config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=5)

    def run(self) -> None:
        """Until Ctrl-C or SIGTERM, either of which returns, so that the caller can close the library."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # A request's products are small, and BLAS threads spin while they wait for a core that is indexing.
        with self._socket, threadpool_limits(1, "blas"), suppress(KeyboardInterrupt):
            uvicorn.Server(self._config).run([self._socket])
