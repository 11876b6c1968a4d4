"""Reach the running app. A bare socket, as `http.client` alone would double a hook's start-up time."""

import json
import os
import socket
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from core.errors import UserError
from core.places import Places
from core.wire import AGENT_HEADER


class NotRunningError(Exception):
    """Nothing was done, so the caller may run the operation itself."""


def post(
    home: Path, name: str, arguments: Mapping[str, Any], agent_in: str | None = None, timeout: float | None = None
) -> dict[str, Any]:
    """Run an operation in the app that serves `home`."""
    try:
        info = json.loads(Places(home).app_info.read_bytes())
        port, token = info["port"], info["token"]
        if sys.platform != "win32":
            # After a kill the file stays, and another program may take the port.
            os.kill(info["pid"], 0)
        link = socket.socket()
        link.settimeout(timeout)
        link.connect(("127.0.0.1", port))
    except (OSError, ValueError, KeyError) as error:
        raise NotRunningError from error
    body = json.dumps(arguments).encode()
    head = f"POST /api/{quote(name)} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n"
    if agent_in is not None:
        head += f"{AGENT_HEADER}: {quote(agent_in)}\r\n"
    try:
        with link, link.makefile("rb") as stream:
            link.sendall(f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
            reply_head, _, reply = stream.read().partition(b"\r\n\r\n")
        answer: dict[str, Any] = json.loads(reply)
    except (OSError, ValueError) as error:
        raise UserError(
            "The running memtray did not answer.", "Try again; its log is in {logs}.", logs=Places(home).logs
        ) from error
    if reply_head.split()[1] != b"200":
        raise UserError("{error}", "{hint}", **answer)
    return answer
