import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("profile")
@click.option("--add", metavar="ID", help="Pin a fact to the profile.")
@click.option("--remove", metavar="ID", help="Leave a fact out of the profile.")
@json_option
@click.pass_obj
def command(client: Client, add: str | None, remove: str | None, as_json: bool) -> None:
    """Show what your assistant is told about you at the start of a private thread."""
    for id, shown in ((add, True), (remove, False)):
        if id:
            client.call("profile_set", {"id": id, "shown": shown})
    _, result = client.translate, client.call("profile")
    lines = ["{text}  [{id}]".format_map(each) for line in result["lines"] for each in (line["later"], line) if each]
    show(result, as_json, lambda: lines or [_("Your profile is empty. Tell your assistant about yourself.")])
