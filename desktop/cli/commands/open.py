import click

from core.errors import UserError
from desktop import resident
from desktop.cli.output import json_option, show
from desktop.client import Client
from desktop.session import open_browser


@click.command("open")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@json_option
@click.pass_obj
def command(client: Client, no_browser: bool, as_json: bool) -> None:
    """Open the web UI in the browser, or print a link that works once."""
    try:
        link = resident.post(client.home, "app/link", {})
    except resident.NotRunningError:
        raise UserError("memtray is not running.", "Start it with `memtray`.") from None
    if no_browser or as_json or not open_browser(link["url"]):
        show(link, as_json, lambda: [link["url"]])
