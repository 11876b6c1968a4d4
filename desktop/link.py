"""One request to the running app.

A hook waits for this before every prompt, and importing `socket`, `pathlib` and `typing` would take as long as the
app's answer. So this module does without them, and without the rest of memtray.
"""

import _socket
import json
import os
import sys
from collections.abc import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RECEIVED_AT_ONCE = 2**18


class NotRunningError(Exception):
    """Nothing was done, so the caller may run the operation itself."""


class HungError(Exception):
    def __init__(self, pid: int) -> None:
        self.pid = pid
        super().__init__(f"Process {pid} does not answer.")


def is_under_openclaw(environ: Mapping[str, str]) -> bool:
    """Whether OpenClaw started this process, or its parent: the turn may then be anybody's."""
    return any(environ.get(name) for name in ("OPENCLAW_CLI", "OPENCLAW_MCP_TOKEN"))


def exchange(
    app_info: str, path: str, arguments: Mapping[str, object], headers: Mapping[str, str], timeout: float | None
) -> "tuple[bool, dict[str, Any]]":
    """Post to the app that the file `app_info` describes. Return whether it agreed, and its answer or its error.

    An answer that breaks off raises OSError or ValueError.
    """
    link, body = _socket.socket(), json.dumps(arguments).encode()
    try:
        info = _connect(link, app_info, timeout)
        usual = {"Host": f"127.0.0.1:{info['port']}", "Authorization": f"Bearer {info['token']}"}
        usual |= {"Content-Type": "application/json", "Content-Length": str(len(body))}
        head = "".join(f"{header}: {value}\r\n" for header, value in {**usual, **headers}.items())
        try:
            link.sendall(f"POST {path} HTTP/1.0\r\n{head}\r\n".encode() + body)
            received = b"".join(iter(lambda: link.recv(_RECEIVED_AT_ONCE), b""))
        except TimeoutError:
            raise HungError(info["pid"]) from None
    finally:
        link.close()
    reply_head, _, reply = received.partition(b"\r\n\r\n")
    return reply_head.split()[1:2] == [b"200"], json.loads(reply)


def _connect(link: _socket.socket, app_info: str, timeout: float | None) -> "dict[str, Any]":
    """Return the app's `port`, `token` and `pid`."""
    try:
        with open(app_info, "rb") as file:  # noqa: PTH123
            written = json.load(file)
        info = {name: written[name] for name in ("port", "token", "pid")}
        # After a kill the file stays, and another program may take the port.
        _require_process(info["pid"])
        link.settimeout(timeout)
        link.connect(("127.0.0.1", info["port"]))
    except TimeoutError:
        raise HungError(info["pid"]) from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise NotRunningError from error
    return info


def _require_process(pid: int) -> None:
    """Raise OSError unless this account has a process with that id."""
    if sys.platform == "win32":
        import _winapi

        _winapi.CloseHandle(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid))
    else:
        os.kill(pid, 0)
