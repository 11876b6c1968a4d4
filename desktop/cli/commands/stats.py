import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("stats")
@json_option
@click.pass_obj
def command(client: Client, as_json: bool) -> None:
    """Show how much memory there is."""
    _, result = client.translate, client.call("stats")
    lines = [
        _("Messages: {messages}. Fragments: {fragments}.", **result),
        _("Hot memory: {daily} daily, {major} major, {learning} lessons; {bytes} of {budget} bytes.", **result["hot"]),
        _("In the archives: {daily} daily, {major} major, {learning} lessons.", **result["archived"]),
        _("Notes: {files}, of {bytes} bytes in all.", **result["notes"]),
        _("Tokens of MEMORY.md: {l0} at L0, {l1} at L1, {l2} at L2.", **result["layers"]),
        _("Database: {size} MB. Backups: {backups}.", size=f"{result['database_bytes'] / 2**20:.1f}", **result),
    ]
    show(result, as_json, lambda: lines)
