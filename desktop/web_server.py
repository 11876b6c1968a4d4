"""Waitress, made to refuse an oversized request from its headers. By itself it stores the whole body first."""

from copy import copy

from flask import Flask
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer

from core import limits

_UPLOAD_PATH = "/import"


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
            self.version = "1.1"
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
