import click

from desktop.cli.output import json_option, show
from desktop.client import Client


@click.command("autostart")
@click.argument("wanted", type=click.Choice(["on", "off"]), required=False)
@json_option
@click.pass_obj
def command(client: Client, wanted: str | None, as_json: bool) -> None:
    """Show or set whether memtray starts at login."""
    from desktop.autostart import autostart_for

    _, autostart = client.translate, autostart_for(client.environ)
    if wanted:
        (autostart.enable if wanted == "on" else autostart.disable)()
    enabled = autostart.is_enabled()
    line = _("memtray starts at login." if enabled else "memtray does not start at login.")
    show({"enabled": enabled}, as_json, lambda: [line])
