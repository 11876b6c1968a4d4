"""The copies that forgetting cannot reach, so that the answer can name them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from core.errors import UserError
from core.events import list_events
from core.jobs.backups.copies import outside_copies
from core.jobs.forget.plan import Plan
from core.journal.messages import API, IMPORT
from core.library import Library

_MESSAGES_NAMED = 20
_EXPORTS_NAMED = 50


class Copy(NamedTuple):
    """`where` is a path, a host's name or a message's id. `note` is a sentence for the user."""

    kind: str
    where: str
    note: str


def in_files(library: Library, paths: Iterable[Path]) -> list[Copy]:
    _ = library.translate
    return [
        Copy(
            "file",
            str(path),
            _("{path} is not memtray's file: the text is still there, hidden from recall.", path=path),
        )
        for path in paths
    ]


def in_log(library: Library) -> Copy:
    note = library.translate("The database's log was in use, and holds it until memtray next closes.")
    return Copy("log", f"{library.places.database}-wal", note)


def in_traces(library: Library, error: UserError) -> Copy:
    _ = library.translate
    note = _(
        "{error} Traces stay in memtray's files until a heartbeat can clear them.", error=error.describe(_)["error"]
    )
    return Copy("traces", str(library.places.home), note)


def in_history(library: Library) -> Copy:
    workspace = library.workspace
    return Copy(
        "git", str(workspace), library.translate("The git history of {path} may still hold it.", path=workspace)
    )


def in_backups(library: Library, paths: Iterable[Path]) -> list[Copy]:
    return [Copy("backups", str(x), library.translate("The backup {path} may still hold it.", path=x)) for x in paths]


def elsewhere(library: Library, plans: Sequence[Plan]) -> list[Copy]:
    """The copies that were never memtray's to change, and the messages that only mention it."""
    _, outside = library.translate, outside_copies(library)
    copies = in_backups(library, [path for path, kind in outside.items() if kind == "backup"])
    for path in sorted(library.places.home.glob("damaged-*.db")):
        copies.append(Copy("damaged", str(path), _("The damaged database {path} may still hold it.", path=path)))
    exports = [Path(event["path"]) for event in list_events(library, _EXPORTS_NAMED, kinds=["exported"])]
    for path in filter(Path.exists, [*exports, *(path for path, kind in outside.items() if kind == "export")]):
        copies.append(Copy("export", str(path), _("The export {path} may still hold it.", path=path)))
    messages = [each for plan in plans for each in (*plan.messages.values(), *(cut for cut, _ in plan.cuts.values()))]
    for source in sorted({message.source for message in messages} - {API}):
        if source == IMPORT:
            copies.append(Copy("import", "", _("The file that it was imported from still holds it.")))
        else:
            copies.append(Copy("host", source, _("The transcripts that {host} keeps still hold it.", host=source)))
    for id in sorted(id for plan in plans for id in plan.mentions)[:_MESSAGES_NAMED]:
        copies.append(Copy("message", id, _("Another message mentions it, and can be forgotten too: {id}", id=id)))
    return copies


def described(copies: Iterable[Copy]) -> list[dict[str, Any]]:
    return [copy._asdict() for copy in dict.fromkeys(copies)]
