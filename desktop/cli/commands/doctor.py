from collections.abc import Iterator

import click

from desktop.cli.hosts import host_lines
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("doctor")
@json_option
@click.pass_obj
def command(client: Client, as_json: bool) -> None:
    """Check each host, and name every fault and exposure with its remedy."""
    _ = client.translate
    result = client.call("doctor")

    def lines() -> Iterator[str]:
        for host in result["hosts"]:
            yield from host_lines(host, _)
        for finding in result["findings"]:
            yield from ("", f"! {finding['error']}", f"  {finding['hint']}")
        if not result["findings"]:
            yield from ("", _("Nothing needs attention."))

    show(result, as_json, lines)
