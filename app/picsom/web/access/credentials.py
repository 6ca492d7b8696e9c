"""Check passwords and tokens, slow down guessing, and remember who has logged in."""

import math
import secrets
import time
from collections import OrderedDict
from ipaddress import ip_network

from argon2 import PasswordHasher, extract_parameters
from argon2.exceptions import InvalidHashError, VerificationError

from picsom.errors import InputError
from picsom.limits import MAX_FAILED_LOGINS
from picsom.web.access.gate import parse_address

SESSION_SECONDS = 14 * 24 * 3600
_PAUSE_SECONDS = 60
_REMEMBERED = 10_000


class Password:
    def __init__(self, setting: str) -> None:
        """`setting` is the password, or its argon2 hash."""
        self._hasher = PasswordHasher()
        self._hash = setting if setting.startswith("$argon2") else self._hasher.hash(setting)
        try:
            extract_parameters(self._hash)
        except InvalidHashError:
            raise InputError("PICSOM_PASSWORD starts like an argon2 hash, but is not a whole one.") from None

    def matches(self, guess: str) -> bool:
        try:
            return self._hasher.verify(self._hash, guess)
        except VerificationError:
            return False


class Guesses:
    """After a few wrong guesses, a client waits until its last one is a minute old."""

    def __init__(self) -> None:
        self._failures: OrderedDict[str, tuple[int, float]] = OrderedDict()

    def wait(self, client: str) -> int:
        """The seconds until this client may guess again."""
        count, remaining = self._standing(client)
        return math.ceil(remaining) if count >= MAX_FAILED_LOGINS else 0

    def failed(self, client: str) -> None:
        network = _network(client)
        self._failures[network] = self._standing(client)[0] + 1, time.monotonic()
        self._failures.move_to_end(network)
        if len(self._failures) > _REMEMBERED:
            self._failures.popitem(last=False)

    def _standing(self, client: str) -> tuple[int, float]:
        count, last = self._failures.get(_network(client), (0, -math.inf))
        remaining = last + _PAUSE_SECONDS - time.monotonic()
        return (count, remaining) if remaining > 0 else (0, 0)


def _network(client: str) -> str:
    """One IPv6 client has a whole /64 to choose addresses from."""
    address = parse_address(client)
    return str(ip_network((address, 64), strict=False) if address and address.version == 6 else address)


class Sessions:
    """Kept in memory: a restart, and so a change of password, logs everyone out."""

    def __init__(self) -> None:
        self._ends: OrderedDict[str, float] = OrderedDict()

    def start(self) -> str:
        session = secrets.token_urlsafe(32)
        self._ends[session] = time.time() + SESSION_SECONDS
        if len(self._ends) > _REMEMBERED:
            self._ends.popitem(last=False)
        return session

    def is_open(self, session: str) -> bool:
        return self._ends.get(session, 0) > time.time()

    def end(self, session: str) -> None:
        self._ends.pop(session, None)
