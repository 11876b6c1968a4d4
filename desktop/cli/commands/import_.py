import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from core.errors import UserError
from core.importers import wording
from core.language import Translate
from core.store.files import named_path
from desktop.cli.output import json_option, say, short_time, show
from desktop.client import Client

_POLL_SECONDS = 0.5
_LISTED = 1000
_ORDERS, _CALENDARS = ["dmy", "mdy", "ymd"], ["gregorian", "ethiopian"]


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path, readable=False), required=False)
@click.option("--scope", help="Put it in this chat, such as whatsapp:+15550000002.")
@click.option("--date-order", type=click.Choice(_ORDERS), help="Day, month or year first, where it is unclear.")
@click.option("--year", type=int, help="The year of a WhatsApp export whose dates have none.")
@click.option("--calendar", type=click.Choice(_CALENDARS), help="That of the phone, where it is unclear.")
@click.option("--confirm", is_flag=True, help="Allow your own history to go into a chat.")
@click.option("--lift-bar", is_flag=True, help="Let the past of an erased chat in again.")
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and store nothing.")
@click.option("--list", "listing", is_flag=True, help="List the imports that can be undone.")
@click.option("--undo", metavar="ID", help="Take away what this import added.")
@json_option
@click.pass_obj
def command(
    client: Client, /, path: Path | None, listing: bool, undo: str | None, as_json: bool, **options: Any
) -> None:
    """Import a WhatsApp, ChatGPT or Claude export, or another memory's files."""
    _ = client.translate
    # `--undo ID --dry-run` must not undo.
    if [path is not None, listing, undo is not None].count(True) != 1 or (not path and any(options.values())):
        raise click.UsageError(_("Give a PATH with its options, or only --list, or only --undo ID."))
    if listing:
        found = client.call("import_list", {"limit": _LISTED})
        show(found, as_json, lambda: _listed(_, found["imports"]))
    elif undo is not None:
        undone = client.call("import_undo", {"id": undo})
        show(undone, as_json, lambda: [_("The import is undone."), *wording.removals(_, undone)])
    else:
        _bring(client, options | {"path": str(named_path(str(path)))}, as_json)


def _listed(_: Translate, imports: list[dict[str, Any]]) -> list[str]:
    rows = (
        (each["id"], short_time(each["time"]), each["format"], f"{each['imported']:,}", wording.destinations(_, each))
        for each in imports
    )
    return list(map("  ".join, rows)) or [_("There is no import to undo.")]


def _bring(client: Client, arguments: dict[str, Any], as_json: bool) -> None:
    _ = client.translate
    may_ask = not as_json and sys.stdin.isatty()
    result = _import_asking(client, arguments) if may_ask else _import(client, arguments)
    show(result, as_json, lambda: _summary(_, result))
    if (
        may_ask
        and result["barred"]
        and not result["dry_run"]
        and click.confirm(_("Lift the bar, and import its past again?"))
    ):
        say(*_summary(_, _import(client, arguments | {"lift_bar": True})))


def _import_asking(client: Client, arguments: dict[str, Any]) -> dict[str, Any]:
    """Where an error's remedy is an option, ask for it, add it to `arguments` and try again."""
    _ = client.translate
    questions: dict[str, Callable[[], object]] = {
        "date_order": lambda: click.prompt(_("Which comes first: day, month or year?"), type=click.Choice(_ORDERS)),
        "year": lambda: click.prompt(_("In which year was it exported?"), type=int),
        "calendar": lambda: click.prompt(_("Which calendar did the phone use?"), type=click.Choice(_CALENDARS)),
        "confirm": lambda: click.confirm(_("Put it in this chat?"), abort=True),
    }
    while True:
        try:
            return _import(client, arguments)
        except UserError as error:
            hint = error.describe()["hint"]
            if not (wanted := next((name for name in questions if f"`{name}`" in hint and not arguments[name]), None)):
                raise
            say(error.describe(_)["error"])
            arguments[wanted] = questions[wanted]()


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
    if result["dry_run"]:
        yield _("Dry run: nothing was stored.")
    if result.get("needs_year"):
        yield _("Some of its dates have no year. Give the year of the export with --year.")
        return
    if result.get("needs_calendar"):
        yield _("Its dates may be in the Ethiopian calendar.") + " " + _("Say which with --calendar.")
        return
    yield _("{format}: {imported} new, {duplicates} already there, {skipped} left out.", **result)
    if where := wording.destinations(_, result, with_scopes=True):
        yield _("Goes to {destinations}" if result["dry_run"] else "Went to {destinations}", destinations=where)
    if "first" in result:
        yield " – ".join(short_time(result[end]) for end in ("first", "last"))
    if result.get("senders"):
        yield _("People: {names}", names=wording.listed(_, result["senders"]))
    for line in result.get("sample", ()):
        yield "  " + "  ".join(filter(None, (short_time(line["time"] or ""), wording.speaker(_, line), line["text"])))
    yield from wording.omissions(_, result)
    yield from _choices(_, result)
    if "id" in result:
        yield _("To take it back: memtray import --undo {id}", id=result["id"])


def _choices(_: Translate, result: dict[str, Any]) -> Iterator[str]:
    if result.get("date_order") == "ambiguous":
        yield _("The dates are ambiguous. Choose with --date-order:")
        yield from (f"  {order}: {' – '.join(map(short_time, result[f'if_{order}']))}" for order in result["orders"])
    if result["barred"]:
        yield _("You erased this chat, so its past is barred: {count} left out.", count=result["barred"])
        yield _("Add --lift-bar to import it again.")
    if result.get("needs_confirmation"):
        yield _("This is your own history, so putting it in a chat needs --confirm.")
