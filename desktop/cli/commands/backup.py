from pathlib import Path

import click

from desktop.cli.output import json_option, short_time, show
from desktop.client import Client


@click.command("backup")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--list", "listing", is_flag=True, help="List the backups.")
@json_option
@click.pass_obj
def command(client: Client, path: Path | None, listing: bool, as_json: bool) -> None:
    """Copy the database to the backups folder, or to PATH."""
    _ = client.translate
    if listing:
        result = client.call("backup_list")
        lines = [
            f"{short_time(each['time'])}  {each['bytes'] / 2**20:7.1f} MB  {each['name']}" for each in result["backups"]
        ]
    else:
        result = client.call("backup", {"path": path and str(path.absolute())})
        lines = [_("Backed up to {path}", **result)]
    show(result, as_json, lambda: lines or [_("There are no backups yet.")])
