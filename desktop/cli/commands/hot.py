from collections.abc import Mapping
from typing import Any

import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.group("hot", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Show hot memory: memtray's block in MEMORY.md."""
    if context.invoked_subcommand is None:
        _, result = context.obj.translate, context.obj.call("hot_view")
        size = _("{bytes} of {budget} bytes, in {path}", **result)
        show(result, as_json, lambda: [*map(entry_line, result["entries"]), size])


@command.command("add")
@click.argument("kind", type=click.Choice(["major", "learning", "daily"]))
@click.argument("text")
@click.option("--date", metavar="YYYY-MM-DD", help="The day it happened; today if left out.")
@click.option("--importance", type=float, help="From 0 to 1. The least important is archived first.")
@json_option
@click.pass_obj
def add(client: Client, /, as_json: bool, **entry: Any) -> None:
    """Add a major event, a lesson or a daily entry."""
    result = client.call("hot_add", entry)
    show(result, as_json, lambda: [entry_line(result["entry"])])


@command.command("remove")
@click.argument("id")
@json_option
@click.pass_obj
def remove(client: Client, id: str, as_json: bool) -> None:
    """Take an entry out of hot memory."""
    _, result = client.translate, client.call("hot_remove", {"id": id})
    show(result, as_json, lambda: [_("Taken out of hot memory: {text}", **result["entry"])])


@command.command("restore")
@click.argument("id")
@json_option
@click.pass_obj
def restore(client: Client, id: str, as_json: bool) -> None:
    """Put back an entry that was taken out."""
    _, result = client.translate, client.call("hot_restore", {"id": id})
    show(result, as_json, lambda: [_("Back in hot memory: {text}", **result["entry"])])


@command.command("pin")
@click.argument("id")
@click.option("--off", is_flag=True, help="Let the entry be archived again.")
@json_option
@click.pass_obj
def pin(client: Client, id: str, off: bool, as_json: bool) -> None:
    """Keep an entry in hot memory for good."""
    result = client.call("hot_pin", {"id": id, "pinned": not off})
    show(result, as_json, lambda: [entry_line(result["entry"])])


def entry_line(entry: Mapping[str, Any]) -> str:
    return "{date}  {kind:<8}  {text}  [{id}]".format_map(entry) + ("  📌" if entry["pinned"] else "")
