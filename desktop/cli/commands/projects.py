import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from desktop.cli.asking import require_consent, yes_option
from desktop.cli.output import json_option, say, short_time, show
from desktop.client import Client


def project_key(given: str | None) -> str | None:
    """A folder as the app must see it, since the app has another working folder. Anything else is a name."""
    return str(Path(given).resolve()) if given and Path(given).is_dir() else given


@click.group("projects", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the projects that coding agents have worked in."""
    if context.invoked_subcommand is None:
        result = context.obj.call("projects")
        show(result, as_json, lambda: _lines(context.obj, result["projects"]))


@command.command("show")
@click.argument("project", default=".")
@json_option
@click.pass_obj
def show_(client: Client, project: str, as_json: bool) -> None:
    """Show what a new session in a project would be handed. PROJECT is a name or a folder."""
    result = client.call("project_view", {"project": project_key(project)})
    show(result, as_json, lambda: [*_lines(client, [result["project"]]), result["opening"]])


@command.command("edit")
@click.argument("project")
@click.option("--name", help="The name to show.")
@click.option("--ignore/--remember", "ignored", default=None, help="Whether to stop remembering it.")
@json_option
@click.pass_obj
def edit(client: Client, /, project: str, as_json: bool, **arguments: Any) -> None:
    """Rename a project, or stop remembering it."""
    result = client.call("project_edit", {"project": project_key(project)} | arguments)
    show(result, as_json, lambda: _lines(client, [result["project"]]))


@command.command("merge")
@click.argument("project")
@click.argument("into")
@yes_option
@json_option
@click.pass_obj
def merge(client: Client, project: str, into: str, yes: bool, as_json: bool) -> None:
    """Make two projects one."""
    if not yes and sys.stdin.isatty():
        _ = client.translate
        say(_("This cannot be undone."))
        require_consent(_("Merge {name} into {other}?", name=project, other=into))
    result = client.call("project_merge", {"project": project_key(project), "into": project_key(into)})
    show(result, as_json, lambda: _lines(client, [result["project"]]))


def _lines(client: Client, projects: list[dict[str, Any]]) -> Iterator[str]:
    _ = client.translate
    if not projects:
        yield _("No coding session has been read yet.")
    for each in projects:
        state = _("not remembered") if each["ignored"] else _("Sessions: {sessions}", **each)
        yield "  ".join(filter(None, [each["name"], f"({each['id']})", state, short_time(each["active"])]))
