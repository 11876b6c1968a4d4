from collections.abc import Iterator, Mapping
from typing import Any

import click

from core.language import Translate
from desktop.cli.hosts import present_host_lines
from desktop.cli.output import json_option, problem_lines, short_time, show
from desktop.client import Client
from desktop.resident import ANSWER_SECONDS

_THREADS_SHOWN = 10


@click.command("status")
@json_option
@click.pass_obj
def command(client: Client, as_json: bool) -> None:
    """Show each thread's progress toward a save, and anything that needs attention."""
    status = client.call("status", {} if as_json else {"limit": _THREADS_SHOWN}, timeout=ANSWER_SECONDS)
    show(status, as_json, lambda: _lines(status, client.translate))


def _lines(status: Mapping[str, Any], _: Translate) -> Iterator[str]:
    yield _("memtray is running.") if status["running"] else _("memtray is not running. Start it with `memtray`.")
    if status["paused"]:
        yield _("Capture is paused. Resume it with `memtray resume`.")
    yield _("Auto-save is on.") if status["auto_save"] else _("Auto-save is off: triggers only notify.")
    yield {
        "ready": _("Search is by keyword and by meaning."),
        "preparing": _("Search is by keyword until the model is ready."),
        "off": _("Search is by keyword only."),
    }[status["semantic"]]
    yield _("Workspace: {path}", path=status["workspace"])
    yield _("Next heartbeat: {when}", when=short_time(status["heartbeat"]["next"]))
    if status["heartbeat"]["history"] == "no_git":
        yield _("History is off, as git is not installed.")
    yield from present_host_lines(status["hosts"], _)
    yield ""
    if not status["threads"]:
        yield _("No conversations yet. Connect an agent with `memtray connect HOST`.")
    for thread in status["threads"]:
        yield thread["thread"] + ("" if thread["scope"] == "owner" else f"  ({thread['scope']})")
        yield "  " + _(
            "unsaved {unsaved}/{messages}, context {fill:.0%} (saves at {limit:.0%}), last save {when}",
            unsaved=thread["unsaved"],
            messages=status["triggers"]["messages"],
            fill=thread["fill"],
            limit=status["triggers"]["fill"],
            when=short_time(thread["last_save"]) if thread["last_save"] else _("never"),
        )
    yield from map(problem_lines, status["problems"])
