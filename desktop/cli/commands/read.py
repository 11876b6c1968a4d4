import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("read")
@click.argument("file", default="MEMORY.md")
@click.argument("layer", default="l2", type=click.Choice(["l0", "l1", "l2"], case_sensitive=False))
@json_option
@click.pass_obj
def command(client: Client, file: str, layer: str, as_json: bool) -> None:
    """Read MEMORY.md, a day's note or a file under memory/: l0 is an abstract, l1 an overview, l2 the full text."""
    result = client.call("read", {"file": file, "layer": layer})
    show(result, as_json, lambda: [result["text"].rstrip("\n")])
