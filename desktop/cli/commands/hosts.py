import click

from desktop.cli.hosts import host_lines
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("hosts")
@json_option
@click.pass_obj
def command(client: Client, as_json: bool) -> None:
    """List the agent hosts, and what was read from each."""
    result = client.call("hosts")
    show(result, as_json, lambda: [line for host in result["hosts"] for line in host_lines(host, client.translate)])
