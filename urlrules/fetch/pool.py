"""Opening connections, straight or through a proxy, and keeping them for the next request."""

import asyncio
import os
import ssl
import time
from functools import cached_property
from typing import NamedTuple

import can_ada
from aiohappyeyeballs import AddrInfoType, start_connection
from scrapy.exceptions import DownloadConnectionRefusedError, DownloadFailedError

from urlrules.fetch.connection import Answer, Connection, Unreadable
from urlrules.fetch.private_addresses import AddressGuard, look_up

#: Idle connections are kept for one to two times this long, and so many that files do not run out.
_KEEP_ALIVE, _MAX_IDLE = 10, 400
#: The seconds' head start that each of a name's addresses gets.
_HEAD_START = 0.25


class Route(NamedTuple):
    """Where a connection leads. Requests with the same route may share it."""

    origin: str
    proxy: str | None = None
    #: The Proxy-Authorization with which a tunnel is opened.
    proxy_login: bytes | None = None


class Pool:
    """The connections of a crawl. ``guard`` has no say in a proxy's own address."""

    def __init__(self, guard: AddressGuard | None, *, verifies: bool) -> None:
        self._guard, self._verifies = guard, verifies
        self._idle: dict[Route, list[tuple[float, Connection]]] = {}
        self._idle_count = 0
        #: The addresses that were looked up since the last sweep.
        self._names: dict[tuple[str, int, bool], list[AddrInfoType]] = {}
        self._sweep: asyncio.TimerHandle | None = None

    def take(self, route: Route) -> Connection | None:
        """The connection that was used last, if one is idle."""
        idle = self._idle.get(route)
        while idle:
            self._idle_count -= 1
            if not (connection := idle.pop()[1]).transport.is_closing():
                return connection
        return None

    def keep(self, route: Route, connection: Connection) -> None:
        if self._idle_count >= _MAX_IDLE:
            connection.transport.abort()
            return
        self._idle_count += 1
        self._idle.setdefault(route, []).append((time.monotonic(), connection))
        self._sweep_later()

    async def open(self, route: Route) -> Connection:
        target = can_ada.parse(route.origin)
        first = can_ada.parse(route.proxy) if route.proxy else target
        try:
            connection = await self._connect(first, is_proxy=bool(route.proxy))
            if route.proxy and target.protocol == "https:":
                await self._tunnel(connection, target, route.proxy_login)
        except ssl.SSLError as error:
            raise Unreadable(f"the TLS handshake failed ({error})") from error
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else str(error) or type(error).__name__
            message = f"Cannot connect to host {first.hostname}:{_port(first)} ({cause})"
            raise DownloadConnectionRefusedError(message) from error
        return connection

    def close(self) -> None:
        if self._sweep:
            self._sweep.cancel()
        self._forget(before=float("inf"))

    async def _connect(self, server: can_ada.URL, *, is_proxy: bool) -> Connection:
        key = server.hostname, _port(server), is_proxy
        if not (addresses := self._names.get(key)):
            addresses = await look_up(key[0], key[1], None if is_proxy else self._guard)
            self._names[key] = addresses
            self._sweep_later()
        sock = await start_connection(addresses, happy_eyeballs_delay=_HEAD_START)
        is_tls = server.protocol == "https:"
        try:
            _, connection = await asyncio.get_running_loop().create_connection(
                Connection,
                sock=sock,
                ssl=self._tls if is_tls else None,
                server_hostname=_tls_name(server) if is_tls else None,
            )
        except BaseException:
            sock.close()
            raise
        return connection

    async def _tunnel(self, proxy: Connection, target: can_ada.URL, login: bytes | None) -> None:
        place = f"{target.hostname}:{_port(target)}".encode()
        lines = [b"CONNECT %b HTTP/1.1" % place, b"Host: " + place]
        lines += [b"Proxy-Authorization: " + login] if login else []
        answer = Answer(bool, bool, has_body=False)
        await proxy.exchange(b"\r\n".join([*lines, b"\r\n"]), answer)
        try:
            if answer.status // 100 != 2:
                raise DownloadFailedError(f"the proxy answered CONNECT with {answer.status}")
            secured = await asyncio.get_running_loop().start_tls(
                proxy.transport, proxy, self._tls, server_hostname=_tls_name(target)
            )
        except BaseException:
            proxy.transport.abort()
            raise
        assert secured
        proxy.connection_made(secured)

    def _sweep_later(self) -> None:
        self._sweep = self._sweep or asyncio.get_running_loop().call_later(
            _KEEP_ALIVE, self._expire
        )

    def _expire(self) -> None:
        self._sweep = None
        self._forget(before=time.monotonic() - _KEEP_ALIVE)
        self._names.clear()
        if self._idle:
            self._sweep_later()

    def _forget(self, *, before: float) -> None:
        for route, idle in list(self._idle.items()):
            while idle and idle[0][0] < before:
                self._idle_count -= 1
                idle.pop(0)[1].transport.abort()
            if not idle:
                del self._idle[route]

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        # From Python 3.13 on, this refuses the certificates of many a company's own authority.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if not self._verifies:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


def _port(server: can_ada.URL) -> int:
    return int(server.port or (443 if server.protocol == "https:" else 80))


def _tls_name(server: can_ada.URL) -> str:
    return server.hostname.strip("[]").rstrip(".")
