import click

from desktop.cli.output import home_option
from desktop.client import Client


@click.command("mcp")
@home_option
@click.pass_obj
def command(client: Client, home: str | None) -> None:
    """Serve the owner's memory to an MCP client on standard input and output."""
    from desktop.mcp_server import serve

    serve(client.at(home))
