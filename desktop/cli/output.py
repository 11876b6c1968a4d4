"""What every command shares: `--json`, and text that a terminal cannot mistake for a command."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
scope_option = click.option("--scope", help="owner (the default), or a chat such as whatsapp:+15550000002.")
# Hosts start their children with almost no environment.
home_option = click.option("--home", help="memtray's own folder, in place of MEMTRAY_HOME.")

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_json(result: Mapping[str, Any]) -> None:
    click.echo(json.dumps(result, ensure_ascii=False, indent=2))


def show(result: Mapping[str, Any], as_json: bool, lines: Callable[[], Iterable[str]]) -> None:
    """Print a result as JSON, or as the lines that `lines` makes."""
    if as_json:
        print_json(result)
    else:
        say(*lines())


def say(*lines: str) -> None:
    if lines:
        click.echo(_CONTROL_CHARACTERS.sub("", "\n".join(lines)))


def short_time(iso: str | None) -> str:
    return (iso or "")[:16].replace("T", " ")


def problem_lines(problem: Mapping[str, Any]) -> str:
    """A problem's cause and remedy, after a blank line."""
    return f"\n! {problem['error']}\n  {problem['hint']}"
