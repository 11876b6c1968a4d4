from collections.abc import Iterator
from typing import Any

import click

from desktop.cli.asking import confirm, yes_option
from desktop.cli.hosts import agree_to, plan_lines
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("connect")
@click.argument("host")
@click.option("--read-only", is_flag=True, help="Only follow its transcripts; install nothing.")
@click.option("--past/--no-past", default=None, help="Import earlier conversations, or not. The choice is remembered.")
@click.option("--owner", "owner_ids", multiple=True, help="A phone number or sender id that is yours. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@yes_option
@json_option
@click.pass_obj
def command(
    client: Client,
    host: str,
    read_only: bool,
    past: bool | None,
    owner_ids: tuple[str, ...],
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Give an agent host a memory. `memtray hosts` lists their names."""
    _ = client.translate
    wishes = {"host": host, "read_only": read_only, "past": past, "owner_ids": owner_ids or None}
    if not yes and not dry_run:
        wishes = _ask(client, wishes)
    # The host's folder and program are found by this shell's environment, not the app's.
    result = client.call_here("connect", wishes | {"preview": dry_run})

    def lines() -> Iterator[str]:
        if yes or dry_run:
            yield from plan_lines(result)
        if result["owner_ids"]:
            yield _("Messages from {ids} count as yours.", ids=", ".join(result["owner_ids"]))
        if not result["found"]:
            yield _("{title} has no folder there yet; it will be followed once it has.", **result)
        if not dry_run:
            yield _("{title} is connected. Messages imported: {imported}.", **result)
            yield from (result["problem"] or {}).values()
            yield from result["advice"]

    show(result, as_json, lines)


def _ask(client: Client, wishes: dict[str, Any]) -> dict[str, Any]:
    _ = client.translate
    plan = client.call_here("connect", wishes | {"preview": True})
    if plan["changes"]:
        agree_to(plan, _)
    if plan["owner_ids"] is not None and not wishes["owner_ids"]:
        question = _("Which phone numbers or sender ids are yours? Separate them with commas, or type - for none")
        typed = click.prompt(question, ", ".join(plan["owner_ids"]) or "-", err=True).replace("，", ",")
        wishes["owner_ids"] = [each.strip() for each in typed.split(",") if each.strip(" -")]
    if plan["past_transcripts"] and wishes["past"] is None:
        wishes["past"] = confirm(_("Import past conversations too?"), default=not plan["past_declined"])
    return wishes
