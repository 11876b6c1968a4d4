from collections.abc import Iterator

import click

from desktop.cli.hosts import present_host_lines
from desktop.cli.output import json_option, problem_lines, show
from desktop.client import Client
from desktop.resident import ANSWER_SECONDS


@click.command("doctor")
@click.option(
    "--move-chats", is_flag=True, help="First import the chat folders in OpenClaw's workspace, and remove them."
)
@json_option
@click.pass_obj
def command(client: Client, move_chats: bool, as_json: bool) -> None:
    """Check each host, and name every fault and exposure with its remedy."""
    _ = client.translate
    moved = client.call("openclaw_move_chats") if move_chats else {}
    result = client.call("doctor", timeout=ANSWER_SECONDS) | moved

    def lines() -> Iterator[str]:
        if moved:
            yield _("Chats moved: {moved}.", **moved)
        yield from list(present_host_lines(result["hosts"], _)) or [_("No agent was found on this computer.")]
        yield from map(problem_lines, result["findings"])
        if not result["findings"]:
            yield from ("", _("Nothing needs attention."))

    show(result, as_json, lines)
