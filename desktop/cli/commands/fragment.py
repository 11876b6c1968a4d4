"""Each option is named after its operation's argument, and the operation checks its value."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import click

from core.language import later
from desktop.cli.asking import require_consent, yes_option
from desktop.cli.commands.forget import erased_lines
from desktop.cli.commands.projects import project_key
from desktop.cli.output import json_option, scope_option, short_time, show
from desktop.client import Client

Described = Mapping[str, Any]

_WORDS = {
    "surface": later("surface"),
    "deep": later("deep"),
    "unsure": later("to check"),
    "outdated": later("outdated"),
    "archived": later("archived"),
    "trashed": later("trashed"),
    "added": later("added"),
    "edited": later("edited"),
    "deepened": later("edited"),
    "repeated": later("said again"),
    "kept": later("made current again"),
    "restored": later("restored"),
    "reinstated": later("made current again"),
    "uncovered": later("made current again"),
    "superseded": later("superseded"),
    "compacted": later("archived"),
    "judged": later("judged again"),
    "merged": later("merged"),
    "undone": later("undone"),
    "reverted": later("undone"),
    "weak": later("weak"),
    "unused": later("unused"),
    "duplicate": later("duplicate"),
}

ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)
layer_option = click.option("--layer", metavar="surface|deep", help="A deep fragment never fades.")
category_option = click.option("--category", help="Such as fact, preference or decision.")
limit_option = click.option("--limit", type=int, help="The most fragments to show.")


@click.group("fragment")
def command() -> None:
    """Add, find, correct and tidy memory fragments."""


@command.command("add")
@click.argument("content")
@layer_option
@category_option
@click.option("--association", "associations", multiple=True, help="A word to find it by. May be repeated.")
@scope_option
@json_option
@click.pass_obj
def add(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """Remember one fact."""
    _ = client.translate
    result = client.call("memory_fragment_add", arguments)
    outcomes = {
        "new": _("Remembered."),
        "repeated": _("Already known, and now stronger."),
        "changed": _("Remembered. It supersedes an older fragment."),
    }
    show(result, as_json, lambda: [outcomes[result["outcome"]], *_lines(client, [result["fragment"]])])


@command.command("search")
@click.argument("query")
@click.option("--temperature", type=float, help="0 always gives the same results; 1 ranges widely. Default: 0.5.")
@click.option("--weight-threshold", type=float, help="Leave out weaker fragments. Default: 0.2.")
@layer_option
@limit_option
@scope_option
@json_option
@click.pass_obj
def search(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """Search fragments, and strengthen those found."""
    result = client.call("memory_fragment_search", arguments)
    show(result, as_json, lambda: _lines(client, result["results"]))


@command.command("list")
@click.argument("text", required=False)
@click.option("--state", metavar="active|unsure|outdated|archived|trashed", help="Default: active.")
@click.option("--sort", metavar="time|oldest|weight|uses|used", help="Default: time, the newest first.")
@layer_option
@category_option
@limit_option
@click.option("--offset", type=int, help="Skip this many fragments.")
@scope_option
@json_option
@click.pass_obj
def list_(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """List fragments, or those that hold TEXT."""
    result = client.call("fragment_list", arguments)
    shown, total = len(result["fragments"]), result["total"]
    more = [client.translate("Showing {shown} of {total}.", shown=shown, total=total)] if shown < total else []
    show(result, as_json, lambda: [*_lines(client, result["fragments"]), *more])


@command.command("update")
@ids_argument
@click.option("--content", help="The new wording.")
@layer_option
@category_option
@click.option("--weight", type=float, help="From 0 to 1.")
@click.option("--source", metavar="explicit|inferred", help="Whether it was asked for or picked out.")
@click.option("--applies", metavar="life|work|project", help="Private life, all projects, or its own project.")
@click.option("--project", help="Move it to this project: a name or a folder.")
@click.option("--shared/--private", default=None, help="Whether every chat may read it.")
@json_option
@click.pass_obj
def update(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """Correct fragments, or share them with every chat."""
    result = client.call("fragment_edit", arguments | {"project": project_key(arguments["project"])})
    show(result, as_json, lambda: _lines(client, result["fragments"]))


@command.command("delete")
@ids_argument
@json_option
@click.pass_obj
def delete(client: Client, ids: tuple[str, ...], as_json: bool) -> None:
    """Move fragments to the trash."""
    result = client.call("fragment_trash", {"ids": ids})
    revived = [client.translate("Current again:"), *_lines(client, result["revived"])] if result["revived"] else []
    show(result, as_json, lambda: [client.translate("Moved to the trash: {trashed}.", **result), *revived])


@command.command("restore")
@ids_argument
@click.option("--keep-both", is_flag=True, help="What had replaced an outdated one stays current too.")
@json_option
@click.pass_obj
def restore(client: Client, ids: tuple[str, ...], keep_both: bool, as_json: bool) -> None:
    """Bring back trashed or archived fragments, keep unsure ones, or make outdated ones current."""
    result = client.call("fragment_restore", {"ids": ids, "keep_both": keep_both})
    show(result, as_json, lambda: _lines(client, result["fragments"]))


@command.command("empty-trash")
@scope_option
@yes_option
@json_option
@click.pass_obj
def empty_trash(client: Client, scope: str | None, yes: bool, as_json: bool) -> None:
    """Erase the fragments in the trash for good."""
    if not yes and sys.stdin.isatty():
        _ = client.translate
        require_consent(_("Erase every fragment in the trash for good? The messages that they came from stay."))
    result = client.call("fragment_empty_trash", {"scope": scope})
    show(result, as_json, lambda: erased_lines(client, result))


@command.command("history")
@click.argument("id")
@json_option
@click.pass_obj
def history(client: Client, id: str, as_json: bool) -> None:
    """Show a fragment's revisions, and what it superseded."""
    result = client.call("fragment_history", {"id": id})

    def lines() -> Iterator[str]:
        for each in result["revisions"]:
            yield f"{each['revision']:>3}  {short_time(each['time'])}  [{_word(client, each['why'])}] {each['content']}"
        if result["superseded"]:
            yield client.translate("It superseded:")
            yield from _lines(client, result["superseded"])

    show(result, as_json, lines)


@command.command("undo")
@click.argument("id")
@click.option("--to", type=int, help="Go back to this revision.")
@json_option
@click.pass_obj
def undo(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """Take back the last change to a fragment."""
    result = client.call("fragment_undo", arguments)
    show(result, as_json, lambda: _lines(client, [result["fragment"]]))


@command.command("stats")
@scope_option
@json_option
@click.pass_obj
def stats(client: Client, scope: str | None, as_json: bool) -> None:
    """Count fragments by layer and category."""
    _ = client.translate
    result = client.call("memory_fragment_stats", {"scope": scope})
    figures = result["stats"] | result["stats"]["by_layer"] | result["stats"]["by_state"]
    lines = [
        _("Fragments: {total} ({deep} deep, {surface} surface)", **figures),
        *(f"  {category}: {count}" for category, count in figures["by_category"].items()),
        _("Average weight: {avg_weight}. Average uses: {avg_recall_frequency}.", **figures),
        _("Unused for over 30 days: {unused_over_30days}", **figures),
        _("Outdated: {outdated}. Archived: {archived}. In the trash: {trashed}.", **figures),
    ]
    show(result, as_json, lambda: lines)


@command.command("compact")
@click.option("--mode", metavar="gentle|auto|aggressive", help="Default: auto.")
@click.option("--unused-days", type=int, help="Days without use that count as unused. Default: 30.")
@click.option("--dry-run", is_flag=True, help="Show what would be archived, and change nothing.")
@scope_option
@json_option
@click.pass_obj
def compact(client: Client, /, as_json: bool, **arguments: Any) -> None:
    """Archive weak, unused and duplicate fragments."""
    _ = client.translate
    result = client.call("memory_fragment_compact", arguments)
    report = result["report"]
    listed = [f"{each['id']}  [{_word(client, each['reason'])}] {each['content']}" for each in report["fragments"]]
    if not report["archived"]:
        summary = _("Nothing needs archiving.")
    elif report["dry_run"]:
        summary = _("Would archive {archived} of {before}.", **report)
    else:
        summary = _("Archived {archived} of {before}. `memtray fragment uncompact` brings them back.", **report)
    show(result, as_json, lambda: [*listed, summary])


@command.command("uncompact")
@scope_option
@json_option
@click.pass_obj
def uncompact(client: Client, scope: str | None, as_json: bool) -> None:
    """Restore what the last compaction archived."""
    result = client.call("fragment_uncompact", {"scope": scope})
    show(result, as_json, lambda: [client.translate("Fragments restored: {restored}.", **result)])


def _word(client: Client, word: str) -> str:
    return client.translate(_WORDS[word]) if word in _WORDS else word


def _lines(client: Client, fragments: Iterable[Described]) -> list[str]:
    return [_line(client, fragment) for fragment in fragments] or [client.translate("No fragments found.")]


def _line(client: Client, fragment: Described) -> str:
    marks = [_word(client, fragment["layer"]), f"{fragment['weight']:.2f}", fragment["category"]]
    marks += [_word(client, fragment["state"])] if fragment["state"] != "active" else []
    marks += [client.translate("shared")] if fragment["shared"] else []
    who = client.translate("Assistant") if fragment["role"] == "assistant" else fragment["speaker"]
    said = " ".join(fragment["content"].split())
    return f"{fragment['id']}  [{', '.join(marks)}] {f'{who}: {said}' if who else said}"
