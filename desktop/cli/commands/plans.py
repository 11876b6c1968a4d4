from collections.abc import Iterator, Mapping
from typing import Any

import click

from core.language import Translate
from desktop.cli.output import json_option, scope_option, show
from desktop.client import Client


@click.command("plans")
@click.option(
    "--state", type=click.Choice(["open", "done", "cancelled", "past"]), help="Which to list; open if left out."
)
@click.option("--done", metavar="ID", help="Mark a plan as done.")
@click.option("--cancel", "cancelled", metavar="ID", help="Mark a plan as cancelled.")
@click.option("--reopen", "open", metavar="ID", help="Open a closed plan again.")
@scope_option
@json_option
@click.pass_obj
def command(client: Client, /, state: str | None, scope: str | None, as_json: bool, **changes: str | None) -> None:
    """List what is coming up: plans, to-dos and debts."""
    for wanted, id in changes.items():
        if id:
            client.call("plan_set", {"id": id, "state": wanted, "scope": scope})
    _, result = client.translate, client.call("plans", {"state": state, "scope": scope, "limit": 1_000_000})
    show(result, as_json, lambda: [x for plan in result["plans"] for x in _lines(plan, _)] or [_("There are none.")])


def _lines(plan: Mapping[str, Any], _: Translate) -> Iterator[str]:
    yield f"{plan['when'] or '':<10}  {plan['text']}  [{plan['id']}]"
    if plan["later"]:
        yield " " * 12 + _("Said later: {text}", text=plan["later"]["text"])
