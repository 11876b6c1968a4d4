"""Only the user's own programs and browser get in: a web page can reach localhost too."""

import hmac
import secrets
import time
from base64 import b64encode

from flask import Flask, jsonify, make_response, redirect, render_template, request
from werkzeug import Response

from core.errors import UserError
from core.store.files import read_bytes, write_bytes
from webui.current import library

_LINK_SECONDS = 600
_HANDOVER_SECONDS = 60
# The styles, scripts and logo hold nothing of the user's, and the signed-out page needs them.
_PUBLIC = ("static", "today.logo")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """Programs send the token. A browser trades a one-time link for a cookie, and for a key that renews the cookie.

    Browsers send a cookie to every port of this machine, so it ends when memtray quits. The key lasts, so it is never
    sent back: the browser signs a challenge with it. That is new at each start, and each port has a key of its own, so
    a program that serves pages on this port meanwhile can get no signature that memtray will take.
    """

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self._session = secrets.token_urlsafe(32)
        self._challenge = secrets.token_urlsafe(32)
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
        if request.path == "/enter" and (entered := self._enter(cookie, has_session)):
            return entered
        has_token = _same(request.headers.get("Authorization", ""), f"Bearer {self.token}")
        if has_session or has_token or request.endpoint in _PUBLIC:
            return None
        refusal = _refuse(
            401,
            UserError(
                "memtray does not know this browser or token.",
                "Open memtray from its tray icon, or run `memtray open`. Programs find the token in app.json.",
            ),
        )
        refusal.headers["Browser-Challenge"] = self._challenge
        return refusal

    def _enter(self, cookie: str, has_session: bool) -> Response | None:
        path = library().places.browser_key
        secret = read_bytes(path)
        proof = secret and _signed(_signed(secret, cookie).hex().encode(), self._challenge)
        has_link = self._links.pop(request.args.get("code", ""), 0) > time.monotonic()
        if not (has_link or has_session or _same(request.headers.get("Browser-Proof", ""), b64encode(proof).decode())):
            return None
        response = Response(status=204) if request.method == "POST" else redirect("/")
        response.set_cookie(cookie, self._session, httponly=True, samesite="Strict")
        if not has_link:
            return response
        if not secret:
            write_bytes(path, secret := secrets.token_urlsafe(32).encode())
        key = _signed(secret, cookie).hex()
        # The page's script moves this to its storage at once.
        response.set_cookie(f"key-{cookie}", key, max_age=_HANDOVER_SECONDS, samesite="Strict")
        return response


def _signed(key: bytes, text: str) -> bytes:
    return hmac.digest(key, text.encode(), "sha256")


def _same(given: str, wanted: str) -> bool:
    return bool(wanted) and secrets.compare_digest(given.encode(errors="replace"), wanted.encode())


def _refuse(status: int, error: UserError) -> Response:
    if request.path.startswith("/api/"):
        return make_response(jsonify(error.describe(library().translate)), status)
    return make_response(render_template("signed_out.html", foreign=status == 403), status)


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
