import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from core.errors import UserError
from core.language import Translate
from core.store.files import named_path
from desktop.cli.output import json_option, say, short_time, show
from desktop.client import Client

_POLL_SECONDS = 0.5


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path, readable=False))
@click.option("--scope", help="Put a WhatsApp export in this chat, such as whatsapp:+15550000002.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="Day first or month first, where it is unclear.")
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and store nothing.")
@json_option
@click.pass_obj
def command(client: Client, /, path: Path, as_json: bool, **options: Any) -> None:
    """Import a WhatsApp, ChatGPT or Claude export, or another memory's files."""
    arguments = options | {"path": str(named_path(str(path)))}
    try:
        result = _import(client, arguments)
    except UserError as error:
        if as_json or not sys.stdin.isatty() or "--date-order" not in error.describe()["hint"]:
            raise
        say(error.describe(client.translate)["error"])
        question = client.translate("Day first (dmy) or month first (mdy)?")
        order = click.prompt(question, type=click.Choice(["dmy", "mdy"]), show_choices=False)
        result = _import(client, arguments | {"date_order": order})
    show(result, as_json, lambda: _summary(client.translate, result))


def _import(client: Client, arguments: dict[str, Any]) -> dict[str, Any]:
    if not sys.stderr.isatty():
        return client.call("import", arguments)
    with _progress_bar(client, arguments["path"]):
        return client.call("import", arguments)


@contextmanager
def _progress_bar(client: Client, path: str) -> Iterator[None]:
    from rich.console import Console
    from rich.progress import Progress

    finished, bar = threading.Event(), Progress(console=Console(stderr=True), transient=True)
    task = bar.add_task(client.translate("Importing"), total=1)

    def follow() -> None:
        with suppress(UserError):
            while not finished.wait(_POLL_SECONDS):
                running = client.call("import_progress")["imports"]
                bar.update(task, completed=next((each["progress"] for each in running if each["path"] == path), None))

    # With no app, this opens the library, which the two threads must share.
    client.call("import_progress")
    follower = threading.Thread(target=follow, name="progress")
    with bar:
        follower.start()
        try:
            yield
        finally:
            finished.set()
            follower.join()


def _summary(_: Translate, result: dict[str, Any]) -> Iterator[str]:
    if result.get("date_order") == "ambiguous":
        yield _("The dates are ambiguous. Choose with --date-order:")
        yield from (f"  {order}: {' – '.join(map(short_time, result[f'if_{order}']))}" for order in ("dmy", "mdy"))
        return
    if result["dry_run"]:
        yield _("Dry run: nothing was stored.")
    yield _("{format}: {imported} new, {duplicates} already there, {skipped} left out.", **result)
    if "name" in result:
        span = " – ".join(short_time(result[end]) for end in ("first", "last"))
        yield f"{result['name']} ({result['scope']}), {span}"
