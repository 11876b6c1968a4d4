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

# How long the app may take over a question that needs no work.
ANSWER_SECONDS = 10


class NotRunningError(Exception):
    """Nothing was done, so the caller may run the operation itself."""


def post(
    home: Path, name: str, arguments: Mapping[str, Any], agent_in: str | None = None, timeout: float | None = None
) -> dict[str, Any]:
    """Run an operation in the app that serves `home`."""
    link, token, pid = _connect(home, timeout)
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
    except TimeoutError:
        raise _hung(home, pid) from None
    except (OSError, ValueError) as error:
        raise UserError(
            "The running memtray did not answer.", "Try again; its log is in {logs}.", logs=Places(home).logs
        ) from error
    if reply_head.split()[1] != b"200":
        raise UserError("{error}", "{hint}", **answer)
    return answer


def _connect(home: Path, timeout: float | None) -> tuple[socket.socket, str, int]:
    """Return a connection to the app, its token and its process id."""
    link = socket.socket()
    try:
        info = json.loads(Places(home).app_info.read_bytes())
        # After a kill the file stays, and another program may take the port.
        _require_process(info["pid"])
        link.settimeout(timeout)
        link.connect(("127.0.0.1", info["port"]))
        return link, info["token"], info["pid"]
    except TimeoutError:
        link.close()
        raise _hung(home, info["pid"]) from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        link.close()
        raise NotRunningError from error


def _require_process(pid: int) -> None:
    """Raise OSError unless this account has a process with that id."""
    if sys.platform == "win32":
        import _winapi

        _winapi.CloseHandle(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid))
    else:
        os.kill(pid, 0)


def _hung(home: Path, pid: int) -> UserError:
    return UserError(
        "memtray is running, but does not answer.",
        "If it stays so, end process {pid} and start memtray again; nothing stored is lost. Its log is in {logs}.",
        pid=pid,
        logs=Places(home).logs,
    )
