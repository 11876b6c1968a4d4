from collections.abc import Mapping

import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.group("synonym")
def command() -> None:
    """Teach search that words mean the same."""


@command.command("list")
@json_option
@click.pass_obj
def list_(client: Client, as_json: bool) -> None:
    """List the synonym groups."""
    result = client.call("synonym_map_view")
    nothing = client.translate('No synonyms yet. Try: memtray synonym add SAO "Sword Art Online"')
    show(result, as_json, lambda: _lines(result["map"]) or [nothing])


@command.command("add")
@click.argument("key")
@click.argument("synonyms", nargs=-1, required=True)
@json_option
@click.pass_obj
def add(client: Client, key: str, synonyms: tuple[str, ...], as_json: bool) -> None:
    """Add synonyms to a key."""
    _change(client, "synonym_map_add", key, synonyms, as_json)


@command.command("update")
@click.argument("key")
@click.argument("synonyms", nargs=-1, required=True)
@json_option
@click.pass_obj
def update(client: Client, key: str, synonyms: tuple[str, ...], as_json: bool) -> None:
    """Replace a key's synonyms."""
    _change(client, "synonym_map_update", key, synonyms, as_json)


@command.command("delete")
@click.argument("key")
@json_option
@click.pass_obj
def delete(client: Client, key: str, as_json: bool) -> None:
    """Remove a key and its synonyms."""
    result = client.call("synonym_map_delete", {"key": key})
    show(result, as_json, lambda: [client.translate("Removed the synonyms of “{key}”.", key=key)])


def _change(client: Client, operation: str, key: str, synonyms: tuple[str, ...], as_json: bool) -> None:
    result = client.call(operation, {"key": key, "synonyms": synonyms})
    show(result, as_json, lambda: _lines({result["key"]: result["synonyms"]}))


def _lines(groups: Mapping[str, list[str]]) -> list[str]:
    return [" = ".join([key, *words]) for key, words in groups.items()]
