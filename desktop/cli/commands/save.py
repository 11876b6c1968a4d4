import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("save")
@click.option("--thread", help="Only this thread.")
@json_option
@click.pass_obj
def command(client: Client, thread: str | None, as_json: bool) -> None:
    """Save every unsaved message now."""
    _ = client.translate
    result = client.call("save", {"thread": thread})
    saved = _("Messages saved: {messages}. New fragments: {fragments}.", **result)
    show(result, as_json, lambda: [saved if result["messages"] else _("Nothing is waiting to be saved.")])
