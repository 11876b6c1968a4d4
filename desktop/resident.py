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
    link, token = _connect(home, timeout)
    body = json.dumps(arguments).encode()
    try:
        with link, link.makefile("rb") as stream:
            headers = {"Host": f"127.0.0.1:{link.getpeername()[1]}", "Authorization": f"Bearer {token}"}
            headers |= {"Content-Type": "application/json", "Content-Length": str(len(body))}
            if agent_in is not None:
                headers[AGENT_HEADER] = quote(agent_in)
            head = "".join(f"{header}: {value}\r\n" for header, value in headers.items())
            link.sendall(f"POST /api/{quote(name)} HTTP/1.0\r\n{head}\r\n".encode() + body)
            reply_head, _, reply = stream.read().partition(b"\r\n\r\n")
        answer: dict[str, Any] = json.loads(reply)
    except (OSError, ValueError) as error:
        raise UserError(
            "The running memtray did not answer.", "Try again; its log is in {logs}.", logs=Places(home).logs
        ) from error
    if reply_head.split()[1] != b"200":
        raise UserError("{error}", "{hint}", **answer)
    return answer


def _connect(home: Path, timeout: float | None) -> tuple[socket.socket, str]:
    """Return a connection to the app, and its token."""
    link = socket.socket()
    try:
        info = json.loads(Places(home).app_info.read_bytes())
        if sys.platform != "win32":
            # After a kill the file stays, and another program may take the port.
            os.kill(info["pid"], 0)
        link.settimeout(timeout)
        link.connect(("127.0.0.1", info["port"]))
        return link, info["token"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        link.close()
        raise NotRunningError from error
