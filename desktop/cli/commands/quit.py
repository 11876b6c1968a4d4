import click

from core.errors import UserError
from core.places import Places
from desktop import resident
from desktop.cli.output import json_option, show
from desktop.client import Client

_STOP_SECONDS = 60


@click.command("quit")
@json_option
@click.pass_obj
def command(client: Client, as_json: bool) -> None:
    """Stop the running memtray, and wait until it has stopped."""
    _ = client.translate
    stopped = _stop(client)
    show({"stopped": stopped}, as_json, lambda: [_("memtray has stopped." if stopped else "memtray is not running.")])


def _stop(client: Client) -> bool:
    from filelock import Timeout

    from core.store.locks import APP_LOCK, process_lock

    places = Places(client.home)
    try:
        resident.post(client.home, "app/quit", {}, timeout=resident.ANSWER_SECONDS)
        with process_lock(places, APP_LOCK, _STOP_SECONDS):
            return True
    except resident.NotRunningError:
        return False
    except Timeout:
        raise UserError("memtray has not stopped yet.", "Try again; its log is in {logs}.", logs=places.logs) from None
