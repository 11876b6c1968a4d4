import click

from desktop.cli.output import json_option, short_time, show
from desktop.client import Client


@click.command("history")
@click.argument("commit", required=False)
@click.option("--restore", is_flag=True, help="Make hot memory what it was at that commit.")
@click.option("--limit", type=int, help="How many commits to list.")
@json_option
@click.pass_obj
def command(client: Client, commit: str | None, restore: bool, limit: int | None, as_json: bool) -> None:
    """List the commits of the memory files, or show what one changed."""
    _ = client.translate
    if restore:
        result = client.call("history_restore", {"commit": commit})
        lines = [_("Entries brought back: {restored}. Newer ones archived: {archived}.", **result)]
    elif commit:
        result = client.call("history_diff", {"commit": commit})
        lines = result["diff"].splitlines()
    else:
        result = client.call("history", {"limit": limit})
        lines = [f"{each['commit'][:10]}  {short_time(each['time'])}  {each['subject']}" for each in result["commits"]]
        if result["state"] == "no_git":
            lines.append(_("History is off, because git is not installed."))
    show(result, as_json, lambda: lines or [_("Nothing has been committed.")])
