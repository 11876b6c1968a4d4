from collections.abc import Iterator, Mapping
from typing import Any

import click

from core.language import Translate
from desktop.cli.asking import require_consent, yes_option
from desktop.cli.output import json_option, say, show
from desktop.client import Client


@click.command("slim")
@click.option("--dry-run", is_flag=True, help="Only show what would move.")
@click.option("--keep", multiple=True, metavar="HEADING", help="A section that stays in MEMORY.md. Can be repeated.")
@click.option("--undo", is_flag=True, help="Move the sections back.")
@yes_option
@json_option
@click.pass_obj
def command(client: Client, dry_run: bool, keep: tuple[str, ...], undo: bool, yes: bool, as_json: bool) -> None:
    """Shorten MEMORY.md by moving whole sections, word for word, to files under memory/topics/."""
    _ = client.translate
    if undo:
        result = client.call("slim_undo", {"dry_run": dry_run})
    else:
        result = client.call("slim", {"dry_run": True, "keep": keep})
        if result["sections"] and not dry_run:
            if not yes:
                say(*() if as_json else _lines(result, _))
                require_consent(_("Move these sections?"))
            result = client.call("slim", {"keep": keep})
    show(result, as_json, lambda: _lines(result, _))


def _lines(result: Mapping[str, Any], _: Translate) -> Iterator[str]:
    if not result["sections"]:
        yield _("There is nothing to move.")
        return
    yield from ("{file}  {title}".format_map(each) for each in result["sections"])
    if result["dry_run"]:
        yield _("MEMORY.md would go from {before} to {after} bytes.", **result)
    else:
        yield _("MEMORY.md went from {before} to {after} bytes.", **result)
