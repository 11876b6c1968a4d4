import click

from desktop.cli.output import json_option, scope_option, show
from desktop.client import Client


@click.command("person")
@click.argument("name", nargs=-1)
@click.option("--same-as", metavar="NAME", help="Say that this name or relation is the same person.")
@click.option("--not", "other", metavar="NAME", help="Say that this nickname or relation is someone else.")
@scope_option
@json_option
@click.pass_obj
def command(
    client: Client, name: tuple[str, ...], same_as: str | None, other: str | None, scope: str | None, as_json: bool
) -> None:
    """Show what is known of a person, by name, nickname or relation. With no name, list your people."""
    _, asked = client.translate, {"name": " ".join(name), "scope": scope}
    for operation, second in (("person_merge", same_as), ("person_split", other)):
        if second:
            client.call(operation, asked | {"other": second})
    if name:
        result = client.call("person", asked)
        show(result, as_json, lambda: [result["text"] or _("Nothing is known of {name}.", **asked)])
    else:
        result = client.call("people", {"scope": scope, "limit": 1_000_000})
        show(result, as_json, lambda: [each["handle"] for each in result["people"]] or [_("Nobody is known yet.")])
