import json

import click

from core.errors import UserError
from desktop.cli.output import json_option, problem_lines, show
from desktop.client import Client


@click.command("settings")
@click.argument("name", required=False)
@click.argument("value", required=False)
@json_option
@click.pass_obj
def command(client: Client, name: str | None, value: str | None, as_json: bool) -> None:
    """List the settings, show one, or change one: memtray settings triggers.messages 30"""
    if name and value is not None:
        result = client.call("settings_update", {"changes": {name: _typed(value)}})
    else:
        result = client.call("settings_view")
    result["settings"] = [setting for setting in result["settings"] if name in (None, setting["name"])]
    if not result["settings"]:
        raise UserError("There is no setting called `{name}`.", "`memtray settings` lists them.", name=name)
    lines = (
        f"{each['name']} = {json.dumps(each['value'], ensure_ascii=False)}  # {each['description']}"
        for each in result["settings"]
    )
    show(result, as_json, lambda: [*lines, *map(problem_lines, result["problems"])])


def _typed(value: str) -> object:
    try:
        return json.loads(value)
    except ValueError:
        return value
