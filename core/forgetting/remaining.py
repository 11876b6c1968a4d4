"""The copies that forgetting cannot reach, so that the answer can name them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from core.errors import UserError
from core.events import list_events
from core.forgetting.finding import neighbours
from core.forgetting.reach import Reach, distinctive
from core.fragments.records import associations_of
from core.journal.messages import API, IMPORT
from core.library import Library
from core.scopes import OWNER

_TEXTS_SOUGHT = 10
_MESSAGES_NAMED = 20
_EXPORTS_NAMED = 50
_NEARBY = 2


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


def elsewhere(library: Library, reaches: Sequence[Reach]) -> Iterator[Copy]:
    _ = library.translate
    workspace, backups = library.workspace, library.places.backups
    if (workspace / ".git").exists() and any(reach.scope == OWNER for reach in reaches):
        yield Copy("git", str(workspace), _("The git history of {path} may still hold it.", path=workspace))
    if any(backups.glob("*.db")):
        yield Copy("backups", str(backups), _("Backups in {path} may hold it until they rotate.", path=backups))
    for path in sorted(library.places.home.glob("damaged-*.db")):
        yield Copy("damaged", str(path), _("The damaged database {path} may still hold it.", path=path))
    for event in list_events(library, _EXPORTS_NAMED, kinds=["exported"]):
        if Path(event["path"]).exists():
            yield Copy("export", event["path"], _("The export {path} may still hold it.", path=event["path"]))
    for source in sorted({message.source for reach in reaches for message in reach.messages} - {API}):
        if source == IMPORT:
            yield Copy("import", "", _("The file that it was imported from still holds it."))
        else:
            yield Copy("host", source, _("The transcripts that {host} keeps still hold it.", host=source))
    for id in [id for reach in reaches for id in _mentions(library, reach)][:_MESSAGES_NAMED]:
        yield Copy("message", id, _("Another message mentions it, and can be forgotten too: {id}", id=id))


def _mentions(library: Library, reach: Reach) -> list[str]:
    """Messages that quote the erased text, and those next to it that echo its words, as a reply often does."""
    sought = distinctive(text.rstrip(".!。！") for text in reach.texts)[:_TEXTS_SOUGHT]
    if not sought:
        return []
    quoting = library.db.column(
        """SELECT messages.id FROM json_each(?) CROSS JOIN messages
           WHERE scope = ? AND instr(text, value) LIMIT ?""",
        (json.dumps(sought), reach.scope, _MESSAGES_NAMED),
    )
    subjects = [words for text in sought if (words := set(associations_of(text)))]
    erased = {message.id for message in reach.messages}
    nearby = (each for gone in reach.messages[:_TEXTS_SOUGHT] for each in neighbours(library, gone, _NEARBY))
    echoing = [
        each.id
        for each in nearby
        if each.id not in erased
        and any(2 * len(words.intersection(associations_of(each.text))) >= len(words) for words in subjects)
    ]
    return [*echoing, *quoting]
