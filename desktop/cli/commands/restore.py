from pathlib import Path

import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("restore")
@click.argument("backup")
@json_option
@click.pass_obj
def command(client: Client, backup: str, as_json: bool) -> None:
    """Replace the database with a backup, given its name or path. What was forgotten stays forgotten."""
    _ = client.translate
    result = client.call("restore", {"name": str(Path(backup).absolute()) if Path(backup).is_file() else backup})
    show(result, as_json, lambda: [_("Restored {restored}. To undo this, run: memtray restore {undo}", **result)])
