from typing import Any

import click

from desktop.cli.commands.projects import project_key
from desktop.cli.output import json_option, scope_option, short_time, show
from desktop.client import Client


@click.command("timeline")
@click.option("--since", help="Only from this day on, such as 2026-03-01.")
@click.option("--until", help="Only up to this day.")
@click.option("--project", help="Only this project's: a name or a folder.")
@click.option("--limit", "-n", type=int, help="How many results to show.")
@scope_option
@json_option
@click.pass_obj
def command(client: Client, /, project: str | None, as_json: bool, **options: Any) -> None:
    """List past sessions by day, newest first."""
    result = client.call("timeline", {"project": project_key(project)} | options)
    lines = [
        "  ".join(filter(None, [short_time(each["start"]), each["project"] and f"[{each['project']}]", each["title"]]))
        for each in result["sessions"]
    ]
    show(result, as_json, lambda: lines or [client.translate("Nothing was found.")])
