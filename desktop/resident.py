"""Run an operation in the running app, and explain a failure."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from core.errors import UserError
from core.places import Places
from core.wire import AGENT_HEADER
from desktop.link import HungError, NotRunningError, exchange

__all__ = ["ANSWER_SECONDS", "NotRunningError", "post"]

# How long the app may take over a question that needs no work.
ANSWER_SECONDS = 10


def post(
    home: Path, name: str, arguments: Mapping[str, Any], agent_in: str | None = None, timeout: float | None = None
) -> dict[str, Any]:
    """Run an operation in the app that serves `home`."""
    headers = {} if agent_in is None else {AGENT_HEADER: quote(agent_in)}
    try:
        agreed, answer = exchange(str(Places(home).app_info), f"/api/{quote(name)}", arguments, headers, timeout)
    except HungError as error:
        raise _hung(home, error.pid) from None
    except (OSError, ValueError) as error:
        raise UserError(
            "The running memtray did not answer.", "Try again; its log is in {logs}.", logs=Places(home).logs
        ) from error
    if not agreed:
        raise UserError("{error}", "{hint}", **answer)
    return answer


def _hung(home: Path, pid: int) -> UserError:
    return UserError(
        "memtray is running, but does not answer.",
        "If it stays so, end process {pid} and start memtray again; nothing stored is lost. Its log is in {logs}.",
        pid=pid,
        logs=Places(home).logs,
    )
