import sys
from collections.abc import Iterator, Mapping
from typing import Any

import click

from desktop.cli.asking import require_consent, yes_option
from desktop.cli.output import json_option, say, show
from desktop.client import Client

_SHOWN_CHARACTERS = 300


@click.command("forget")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Show what would be erased, and change nothing.")
@yes_option
@json_option
@click.pass_obj
def command(client: Client, ids: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Erase search results for good, from the journal, the index and every file that memtray wrote."""
    if dry_run:
        preview = client.call("forget", {"ids": ids, "dry_run": True})
        show(preview, as_json, lambda: _preview_lines(client, preview))
        return
    if not yes and sys.stdin.isatty():
        say(*_preview_lines(client, client.call("forget", {"ids": ids, "dry_run": True})))
        require_consent(client.translate("Erase this for good?"))
    result = client.call("forget", {"ids": ids})
    show(result, as_json, lambda: erased_lines(client, result))


def _preview_lines(client: Client, preview: Mapping[str, Any]) -> Iterator[str]:
    _ = client.translate
    yield _("These words would be erased:")
    for item in preview["items"]:
        yield f"- {item.get('path') or item['id']}: {' '.join(item['text'].split())[:_SHOWN_CHARACTERS]}"
    if preview["backups"]:
        yield _("They would be erased from memtray's backups too.")
    if preview["rewrites_history"]:
        yield _("The git history that memtray keeps would be rewritten.")
    if preview["remaining"]:
        yield _("These copies would stay:")
        yield from (f"- {copy['note']}" for copy in preview["remaining"])


def erased_lines(client: Client, result: Mapping[str, Any]) -> Iterator[str]:
    _ = client.translate
    yield _("Erased. Messages: {messages}. Fragments: {fragments}. Passages: {passages}.", **result["erased"])
    yield from (f"- {copy['note']}" for copy in result["remaining"])
