from collections.abc import Iterator
from typing import Any

import click

from core.language import Translate
from desktop.cli.asking import require_consent, yes_option
from desktop.cli.commands.forget import erased_lines
from desktop.cli.output import json_option, short_time, show
from desktop.client import Client

type_argument = click.argument("type", type=click.Choice(["group", "dm"]))
id_argument = click.argument("id")
limit_option = click.option("--limit", type=int, help="At most this many.")


@click.group("chat")
def command() -> None:
    """Each WhatsApp group's and DM's own memory.

    ID is a phone number, a group's id, or a scope such as telegram:12345.
    """


@command.command("init")
@type_argument
@id_argument
@click.argument("name")
@json_option
@click.pass_obj
def init(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """Start a chat's memory, or rename it."""
    result = client.call("chat_init", arguments)
    show(result, as_json, lambda: [client.translate("{name} is kept in {folder}.", **result)])


@command.command("log")
@type_argument
@id_argument
@click.argument("content")
@click.argument("file", required=False)
@json_option
@click.pass_obj
def log(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """Add a line to context.md, or to FILE: decisions.md, people.md or notes.md."""
    result = client.call("chat_log", arguments)
    show(result, as_json, lambda: [f"{result['file']}: {result['line']}"])


@command.command("context")
@type_argument
@id_argument
@click.argument("lines", type=int, required=False)
@json_option
@click.pass_obj
def context(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """Show a chat's recent lines, decisions, people and notes."""
    result = client.call("chat_context", arguments)
    show(result, as_json, lambda: [result["text"]])


@command.command("search")
@click.argument("query", nargs=-1, required=True)
@limit_option
@json_option
@click.pass_obj
def search(client: Client, query: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """Search every chat."""
    result = client.call("chat_search", {"query": " ".join(query), "limit": limit})
    found = [f"{_heading(each)}\n  {_said(each['speaker'], each['text'])}" for each in result["results"]]
    show(result, as_json, lambda: found or [client.translate("No chat mentions that.")])


@command.command("list")
@limit_option
@json_option
@click.pass_obj
def list_(client: Client, limit: int | None, as_json: bool) -> None:
    """List the chats, the latest first."""
    _ = client.translate
    result = client.call("chat_list", {"limit": limit})

    def lines() -> Iterator[str]:
        for chat in result["chats"]:
            about = [chat["name"], chat["scope"], _("Messages: {messages}", **chat), short_time(chat["active"] or "")]
            yield "  ".join(filter(None, [*about, chat["excluded"] and _("(excluded)")]))
        if len(result["chats"]) < result["total"]:
            yield _("There are {total} chats in all; --limit shows more.", **result)

    show(result, as_json, lambda: list(lines()) or [_("There are no chats yet.")])


@command.command("digest")
@click.option("--days", type=int, help="How far back to look; 7 by default.")
@json_option
@click.pass_obj
def digest(client: Client, days: int | None, as_json: bool) -> None:
    """Sum up the last week in each chat."""
    result = client.call("chat_digest", {"days": days})
    show(result, as_json, lambda: [result["text"]])


@command.command("assistant")
@id_argument
@click.argument("name", required=False)
@click.option("--number", default="", help="Its phone number or account id.")
@click.option("--owner", default="", help="The name of the person it works for.")
@click.option("--topic", "topics", multiple=True, help="A subject that it answers; may be repeated.")
@click.option("--mine", is_flag=True, help="This is the assistant that memtray serves.")
@click.option("--remove", is_flag=True, help="Take it off the list.")
@json_option
@click.pass_obj
def assistant(
    client: Client, /, id: str, name: str | None, number: str, remove: bool, as_json: bool, **about: Any
) -> None:
    """List a group's assistants, or add the one called NAME."""
    listed = client.call("chat_view", {"id": id})["assistants"]
    if name:
        others = [each for each in listed if each.get("name") != name]
        wanted = others if remove else [*others, {"name": name, "id": number} | about]
        listed = client.call("chat_update", {"id": id, "assistants": wanted})["assistants"]
    lines = [_assistant(client.translate, each) for each in listed]
    show({"assistants": listed}, as_json, lambda: lines or [client.translate("No assistants are listed.")])


@command.command("stopped")
@limit_option
@json_option
@click.pass_obj
def stopped(client: Client, limit: int | None, as_json: bool) -> None:
    """Show what the loop rules held back, and why."""
    result = client.call("chat_stopped", {"limit": limit})
    held = [
        f"{_heading(each)}  {each['reason']}\n  {_said(each['sender'], each['text'])}" for each in result["stopped"]
    ]
    show(result, as_json, lambda: held or [client.translate("The loop rules have held nothing back.")])


@command.command("exclude")
@id_argument
@json_option
@click.pass_obj
def exclude(client: Client, id: str, as_json: bool) -> None:
    """Store nothing more of a chat."""
    result = client.call("chat_exclude", {"id": id})
    show(result, as_json, lambda: [client.translate("Nothing more of {scope} will be stored.", **result)])


@command.command("include")
@id_argument
@json_option
@click.pass_obj
def include(client: Client, id: str, as_json: bool) -> None:
    """Store an excluded chat again, from now on."""
    result = client.call("chat_exclude", {"id": id, "excluded": False})
    show(result, as_json, lambda: [client.translate("{scope} is stored from now on.", **result)])


@command.command("erase")
@id_argument
@click.option("--allow-import", is_flag=True, help="Let its past be imported again, as after a wrong date order.")
@yes_option
@json_option
@click.pass_obj
def erase(client: Client, id: str, allow_import: bool, yes: bool, as_json: bool) -> None:
    """Erase a chat for good: its messages, fragments and files."""
    _ = client.translate
    if not yes:
        chat = client.call("chat_view", {"id": id})
        require_consent(_("Erase {scope} and its {messages} messages for good?", **chat))
    result = client.call("chat_erase", {"id": id, "allow_import": allow_import})
    show(result, as_json, lambda: erased_lines(client, result))


def _heading(found: dict[str, Any]) -> str:
    return f"{short_time(found['time'])}  {found['name']}"


def _said(who: str | None, text: str) -> str:
    return " ".join((f"{who}: {text}" if who else text).split())


def _assistant(_: Translate, listed: dict[str, Any]) -> str:
    about = [listed.get("name"), listed.get("id"), listed.get("owner"), ", ".join(listed.get("topics", ()))]
    return "  ".join(str(part) for part in [*about, listed.get("mine") and _("(mine)")] if part)
