from collections.abc import Iterator, Mapping
from typing import Any

import click

from core.language import Translate
from desktop.cli.commands.heartbeat import summary
from desktop.cli.commands.hot import entry_line
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("archive")
@click.option("--days", type=int, help="Instead, move daily notes older than this to memory/archive/.")
@click.option("--dry-run", is_flag=True, help="With --days, only say which notes would move.")
@click.option("--list", "--stats", "listing", is_flag=True, help="List the archives.")
@click.option("--show", "shown", nargs=2, metavar="KIND YYYY-MM", help="List the entries of one archive.")
@click.option("--restore", metavar="ID", help="Move an entry back to hot memory.")
@json_option
@click.pass_obj
def command(
    client: Client,
    days: int | None,
    dry_run: bool,
    listing: bool,
    shown: tuple[str, str] | None,
    restore: str | None,
    as_json: bool,
) -> None:
    """Archive the entries that hot memory has no room for."""
    _ = client.translate
    if listing:
        result = client.call("archive_list")
        lines = [_("{kind:<9} {month}  entries: {entries}", **each) for each in result["archives"]]
    elif shown:
        result = client.call("archive_view", {"kind": shown[0], "month": shown[1], "limit": 1_000_000})
        lines = [entry_line(entry) for entry in result["entries"]]
    elif restore:
        result = client.call("archive_restore", {"id": restore})
        lines = [_("Back in hot memory: {text}", **result["entry"])]
    else:
        result = client.call("archive", {"days": days, "dry_run": dry_run})
        lines = [*(summary(result, _) if days is None else _notes(result, _))] or [_("Nothing needs archiving.")]
    show(result, as_json, lambda: lines or [_("Nothing has been archived there.")])


def _notes(result: Mapping[str, Any], _: Translate) -> Iterator[str]:
    for note in result["notes"]:
        yield _("Would move {note}" if result["dry_run"] else "Moved {note}", note=note)
    for note in result["left"]:
        yield _("Left {note}: memory/archive/ already has a note of that name.", note=note)
