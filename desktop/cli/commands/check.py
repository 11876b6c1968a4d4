from collections.abc import Iterator, Mapping
from typing import Any

import click

from core.language import Translate
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("check")
@click.argument("tokens", type=click.IntRange(0), required=False)
@click.option("--thread", help="Only this thread.")
@json_option
@click.pass_obj
def command(client: Client, tokens: int | None, thread: str | None, as_json: bool) -> None:
    """Read what is new from connected hosts and run the triggers. TOKENS is how full the latest thread's context is."""
    result = client.call("check", {"thread": thread, "tokens": tokens})
    show(result, as_json, lambda: _lines(result, client.translate))


def _lines(result: Mapping[str, Any], _: Translate) -> Iterator[str]:
    saves = {(save["scope"], save["thread"]): save for save in result["saves"]}
    if not result["due"]:
        yield _("No trigger has fired.")
    for due in result["due"]:
        save = saves.get((due["scope"], due["thread"]))
        outcome = (
            _("Messages saved: {messages}. New fragments: {fragments}.", **save)
            if save
            else _("Not saved; see `memtray status`.")
        )
        yield f"{due['thread']} [{due['reason']}] {outcome}"
