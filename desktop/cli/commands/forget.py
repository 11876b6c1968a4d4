import sys
from collections.abc import Iterator, Mapping
from typing import Any

import click

from desktop.cli.asking import require_consent, yes_option
from desktop.cli.output import json_option, say, show
from desktop.client import Client


@click.command("forget")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@yes_option
@json_option
@click.pass_obj
def command(client: Client, ids: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Erase search results for good, from the journal, the index and every file that memtray wrote."""
    if not yes and sys.stdin.isatty():
        say(*(client.call("open", {"id": id, "around": 0})["text"][:500] for id in ids))
        require_consent(client.translate("Erase this for good?"))
    result = client.call("forget", {"ids": ids})
    show(result, as_json, lambda: erased_lines(client, result))


def erased_lines(client: Client, result: Mapping[str, Any]) -> Iterator[str]:
    _ = client.translate
    yield _("Erased. Messages: {messages}. Fragments: {fragments}. Passages: {passages}.", **result["erased"])
    yield from (f"- {copy['note']}" for copy in result["remaining"])
