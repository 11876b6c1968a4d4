import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("resume")
@json_option
@click.pass_obj
def command(client: Client, as_json: bool) -> None:
    """Resume capture after a pause."""
    result = client.call("pause", {"paused": False})
    show(result, as_json, lambda: [client.translate("Capture is on.")])
