import click

from desktop.cli.asking import yes_option
from desktop.cli.hosts import agree_to, plan_lines
from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("disconnect")
@click.argument("host")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@yes_option
@json_option
@click.pass_obj
def command(client: Client, host: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Undo `connect`. What was remembered is kept."""
    _ = client.translate
    if not yes and not dry_run and (plan := client.call_here("disconnect", {"host": host, "preview": True}))["changes"]:
        agree_to(plan, _)
    result = client.call_here("disconnect", {"host": host, "preview": dry_run})
    lines = list(plan_lines(result)) if yes or dry_run else []
    if not result["changes"]:
        lines.append(_("{title} is not connected.", **result))
    elif not dry_run:
        lines.append(_("{title} is disconnected.", **result))
    show(result, as_json, lambda: lines)
