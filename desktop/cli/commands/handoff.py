import click

from desktop.cli.commands.projects import project_key
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("handoff")
@click.argument("project", default=".")
@json_option
@click.pass_obj
def command(client: Client, project: str, as_json: bool) -> None:
    """Show where the last coding session left off. PROJECT is a name or a folder."""
    result = client.call("handoff", {"project": project_key(project)})
    show(result, as_json, lambda: [result["text"] or client.translate("No session has left a handoff here.")])
