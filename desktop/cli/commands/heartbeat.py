from collections.abc import Iterator, Mapping
from typing import Any

import click

from core.language import Translate
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("heartbeat")
@click.option("--force", is_flag=True, help="Run today's job now, whatever the time.")
@click.option("--update-only", is_flag=True, help="Only take new saves and notes into hot memory.")
@json_option
@click.pass_obj
def command(client: Client, force: bool, update_only: bool, as_json: bool) -> None:
    """Do the nightly job if it is due: update hot memory, archive, commit."""
    result = client.call("hot_refresh") if update_only else client.call("heartbeat", {"force": force})
    show(result, as_json, lambda: ["HEARTBEAT_OK", *summary(result, client.translate)])


def summary(result: Mapping[str, Any], _: Translate) -> Iterator[str]:
    if result["added"]:
        yield _("New in hot memory: {added}.", **result)
    for text in result["major_events"]:
        yield _("Major event: {text}", text=text)
    if result["archived"]:
        yield _("Archived: {archived_daily} daily, {archived_major} major, {archived_learning} lessons.", **result)
    if result.get("commit"):
        yield _("Committed as {commit}.", commit=result["commit"][:10])
    for problem in result.get("problems", ()):
        yield f"{problem['error']} {problem['hint']}"
