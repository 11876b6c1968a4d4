import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("clear")
@click.option("--thread", help="Only this thread.")
@json_option
@click.pass_obj
def command(client: Client, thread: str | None, as_json: bool) -> None:
    """Reset the trigger counters without saving. The messages stay searchable."""
    result = client.call("clear", {"thread": thread})
    show(result, as_json, lambda: [client.translate("The counters are reset. The messages are kept.")])
