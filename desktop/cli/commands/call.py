import sys

import click

from core.wire import read_arguments
from desktop.cli.output import print_json
from desktop.client import Client


@click.command("call")
@click.argument("operation")
@click.argument("arguments", metavar="[JSON]", default="{}")
@click.pass_obj
def command(client: Client, operation: str, arguments: str) -> None:
    """Run one operation and print its result as JSON. With - the JSON is read from standard input."""
    print_json(client.call(operation, read_arguments(sys.stdin.buffer.read() if arguments == "-" else arguments)))
