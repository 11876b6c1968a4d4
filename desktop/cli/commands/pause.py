import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("pause")
@json_option
@click.pass_obj
def command(client: Client, as_json: bool) -> None:
    """Pause capture. What is said during the pause is never stored."""
    result = client.call("pause")
    show(result, as_json, lambda: [client.translate("Capture is paused. Resume it with `memtray resume`.")])
