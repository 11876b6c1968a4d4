"""The web server and its one address.

Waitress is made to refuse an oversized request from its headers. By itself it stores the whole body first.
"""

from contextlib import suppress
from copy import copy

from flask import Flask
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer

from core import limits
from core.errors import UserError
from core.library import Library
from core.problems import clear_problem, report_problem
from core.store.files import read_bytes, write_bytes

_UPLOAD_PATH = "/import"
# Below the ports that systems lend to outgoing connections, one of which could be using ours at the next start.
_PORTS = range(20_000, 32_000)
_PORTS_TRIED = 5


class _Request(HTTPRequestParser):
    """One that is too large goes to the app at once and without its body, to be refused for its Content-Length."""

    path: str
    headers: dict[str, str]
    unread = 0

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        limit = limits.IMPORT_BYTES if self.path == _UPLOAD_PATH else limits.REQUEST_BYTES
        # A chunked body declares no length, and waitress ends it on reaching this.
        self.adj = copy(self.adj)
        self.adj.max_request_body_size = limit + 1
        if self.content_length > limit:
            self.unread, self.content_length, self.body_rcv, self.expect_continue = self.content_length, 0, None, False
            # Most clients read no answer until they have sent everything, so the connection must stay open.
            self.version, self.connection_close = "1.1", False
            self.headers.pop("CONNECTION", None)


class _Discarded(HTTPRequestParser):
    """The body of a refused request."""

    def __init__(self, channel: HTTPChannel, unread: int) -> None:
        super().__init__(channel.adj)
        self._channel, self._unread = channel, unread

    def received(self, data: bytes) -> int:
        self._unread -= len(data)
        self._channel.will_close = self._unread <= 0
        return len(data)


class _Channel(HTTPChannel):
    _last: _Request | None = None

    def parser_class(self, adj: Adjustments) -> HTTPRequestParser:  # type: ignore[override]
        if self._last and self._last.unread:
            return _Discarded(self, self._last.unread)
        self._last = _Request(adj)
        return self._last


class WebServer(TcpWSGIServer):
    channel_class = _Channel
    effective_port: str

    def __init__(self, site: Flask, port: int) -> None:
        super().__init__(site, host="127.0.0.1", port=port, threads=6, ident="", recv_bytes=2**18)


def listen(library: Library, site: Flask, port: int | None) -> WebServer:
    """Listen on `port` or, with None, on that of the settings. 0 is the port of last time, while it is free.

    A port from the settings that is busy becomes a problem, as Settings must be reachable to change it.
    """
    wanted = library.settings.general.port if port is None else port
    try:
        server = WebServer(site, wanted) if wanted else _on_usual_port(library, site)
    except OSError as error:
        values = {"port": wanted, "reason": error.strerror}
        if port is not None:
            raise UserError(
                "Could not listen on port {port}: {reason}.", "Choose another port, or 0 for any free one.", **values
            ) from error
        problem = UserError(
            "Could not listen on port {port}: {reason}.",
            "memtray is using another for now. You can change the port with `memtray settings`.",
            **values,
        )
        report_problem(library, "port", problem)
        return _on_usual_port(library, site)
    clear_problem(library, "port")
    return server


def _on_usual_port(library: Library, site: Flask) -> WebServer:
    path = library.places.home / "port"
    with suppress(OSError, ValueError, OverflowError):
        return WebServer(site, int(read_bytes(path)))
    for port in library.chance.sample(_PORTS, _PORTS_TRIED):
        with suppress(OSError):
            server = WebServer(site, port)
            break
    else:
        server = WebServer(site, 0)
    write_bytes(path, server.effective_port.encode())
    return server
