import click

from desktop.cli.output import json_option, short_time, show
from desktop.client import Client


@click.command("removed")
@click.option("--restore", type=int, metavar="NUMBER", help="Put this one back.")
@json_option
@click.pass_obj
def command(client: Client, restore: int | None, as_json: bool) -> None:
    """List the hot entries, synonyms and assistants that were removed, or put one back."""
    _ = client.translate
    if restore is not None:
        show(client.call("removal_undo", {"seq": restore}), as_json, lambda: [_("It is back.")])
        return
    result = client.call("removal_list")
    lines = [f"{each['seq']:>6}  {short_time(each['time'])}  {each['text']}" for each in result["removals"]]
    last = _("To put one back: memtray removed --restore NUMBER") if lines else _("There are none.")
    show(result, as_json, lambda: [*lines, last])
