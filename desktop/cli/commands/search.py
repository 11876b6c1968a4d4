from collections.abc import Iterator
from typing import Any

import click

from desktop.cli.output import json_option, scope_option, short_time, show
from desktop.client import Client


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", "-n", type=int, default=10, help="How many results to show.")
@click.option("--layer", help="l0 or l1 shortens each result, and l2 gives its whole text.")
@click.option("--kind", "kinds", multiple=True, help="Only message, fragment, memory, note, archive or chat.")
@click.option("--since", help="Only from this day on, such as 2026-03-01.")
@click.option("--until", help="Only up to this day.")
@click.option("--speaker", help="Only what this person said.")
@scope_option
@json_option
@click.pass_obj
def command(client: Client, /, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search conversations, fragments and notes."""
    if len(words) > 1 and words[-1].lower() in ("l0", "l1", "l2") and not options["layer"]:
        words, options["layer"] = words[:-1], words[-1]
    result = client.call("search", {"query": " ".join(words)} | options)
    show(result, as_json, lambda: _lines(client, result["results"]))


def _lines(client: Client, results: list[dict[str, Any]]) -> Iterator[str]:
    _ = client.translate
    if not results:
        yield _("Nothing was found.")
    for result in results:
        source = f"{result['path']}:{result['line']}" if result["path"] else result["speaker"] or result["role"]
        mark = _("(outdated)") if result["outdated"] else ""
        yield "  ".join(filter(None, [short_time(result["time"]), source, result["id"], mark]))
        yield from (f"    {line}" for line in result["text"].splitlines())
