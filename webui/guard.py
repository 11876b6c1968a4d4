"""Only the user's own programs and browser get in: a web page can reach localhost too."""

import secrets
import time

from flask import Flask, jsonify, redirect, request
from werkzeug import Response

from core.errors import UserError
from webui.current import library

_LINK_SECONDS = 600
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """Programs send the token. A browser trades a one-time link for a cookie, which holds a secret of its own."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self._session = secrets.token_urlsafe(32)
        self._links: dict[str, float] = {}

    def new_link(self, port: int) -> str:
        now, code = time.monotonic(), secrets.token_urlsafe(24)
        self._links = {other: ends for other, ends in self._links.items() if ends > now} | {code: now + _LINK_SECONDS}
        return f"http://127.0.0.1:{port}/enter?code={code}"

    def protect(self, app: Flask) -> None:
        app.before_request(self._admit)
        app.after_request(_add_headers)

    def _admit(self) -> Response | None:
        port = request.environ["SERVER_PORT"]
        host = request.headers.get("Host")
        foreign_origin = request.headers.get("Origin") not in (None, f"http://{host}")
        # "same-site" is another port on this machine.
        foreign_page = request.headers.get("Sec-Fetch-Site") not in (None, "none", "same-origin")
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}") or foreign_origin or foreign_page:
            return _refuse(403, UserError("This request came from another site.", "Open memtray from its tray icon."))
        # Browsers share cookies between ports, so the name keeps two memtrays apart.
        cookie = f"memtray-{port}"
        has_session = _same(request.cookies.get(cookie, ""), self._session)
        if request.path == "/enter" and (
            self._links.pop(request.args.get("code", ""), 0) > time.monotonic() or has_session
        ):
            response = redirect("/")
            response.set_cookie(cookie, self._session, httponly=True, samesite="Strict")
            return response
        if has_session or _same(request.headers.get("Authorization", ""), f"Bearer {self.token}"):
            return None
        return _refuse(
            401,
            UserError(
                "memtray does not know this browser or token.",
                "Open memtray from its tray icon, or run `memtray open`. Programs find the token in app.json.",
            ),
        )


def _same(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), wanted.encode())


def _refuse(status: int, error: UserError) -> Response:
    described = error.describe(library().translate)
    is_api = request.path.startswith("/api/")
    response = jsonify(described) if is_api else Response("\n\n".join(described.values()), mimetype="text/plain")
    response.status_code = status
    return response


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
