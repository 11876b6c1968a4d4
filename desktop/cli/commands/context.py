from typing import Any

import click

from desktop.cli.commands.projects import project_key
from desktop.cli.output import json_option, scope_option, show
from desktop.client import Client


@click.command("context")
@click.argument("words", nargs=-1, required=True)
@click.option("--budget", type=int, help="The most tokens to use.")
@click.option("--project", help="As a coding agent in this project would be: a name or a folder.")
@scope_option
@json_option
@click.pass_obj
def command(client: Client, /, words: tuple[str, ...], project: str | None, as_json: bool, **options: Any) -> None:
    """Show what an agent would be reminded of before it answers this prompt."""
    _ = client.translate
    result = client.call("context", {"prompt": " ".join(words), "project": project_key(project)} | options)
    show(result, as_json, lambda: [result["text"] or _("No memory bears on this.")])
