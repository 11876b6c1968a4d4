from datetime import datetime
from pathlib import Path

import click

from core.store.files import named_path
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("export")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@json_option
@click.pass_obj
def command(client: Client, path: Path | None, as_json: bool) -> None:
    """Write everything, as Markdown and JSON, to a new folder or .zip that `memtray import` reads."""
    _ = client.translate
    target = path or Path(f"memtray-export-{datetime.now():%Y-%m-%d-%H%M%S}")
    result = client.call("export", {"path": str(named_path(str(target)))})
    summary = _("Exported to {path}. Messages: {messages}. Fragments: {fragments}. Files: {files}.", **result)
    show(result, as_json, lambda: [summary])
