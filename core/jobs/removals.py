"""What was removed and has no trash of its own: entries of hot memory, synonyms, and a group's assistants.

Each removal is an event, so it can be put back for as long as events are kept.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from core.chats.assistants import Assistant, listed_assistants
from core.chats.folders import locate
from core.errors import UserError
from core.events import add_event, get_event, list_events
from core.facts import synonyms
from core.library import Library
from core.views import entries
from core.views.chat_files import update_meta
from core.views.lines import hot_line
from core.views.sync import updating

_REMOVED = "removed"
_MOST_LOOKED_AT = 500


def note_entry(library: Library, id: str) -> int:
    return add_event(library, _REMOVED, what="entry", id=id)


def note_synonyms(library: Library, key: str, words: list[str]) -> int:
    return add_event(library, _REMOVED, what="synonyms", key=key, words=words)


def note_assistants(library: Library, scope: str, assistants: list[Assistant]) -> int:
    return add_event(library, _REMOVED, scope, what="assistants", assistants=msgspec.to_builtins(assistants))


def list_removals(library: Library) -> Iterator[dict[str, Any]]:
    """Yield those that are not back yet, newest first, each once."""
    listed = set()
    for event in list_events(library, _MOST_LOOKED_AT, kinds=[_REMOVED]):
        if (text := _still_missing(library, event)) and (key := (event["what"], event["scope"], text)) not in listed:
            listed.add(key)
            yield {name: event[name] for name in ("seq", "time", "scope", "what")} | {"text": text}


def put_back(library: Library, seq: int) -> None:
    """Putting back what is there already changes nothing."""
    if not (event := get_event(library, _REMOVED, seq)):
        raise UserError("There is no removal {seq}.", "`memtray removed` lists them.", seq=seq)
    if event["what"] == "entry":
        with updating(library, strict=True), library.db.write():
            entries.undo_removal(library, event["id"])
    elif event["what"] == "synonyms":
        synonyms.add_synonyms(library, {event["key"]: event["words"]})
    elif missing := _missing_assistants(library, event):
        present = listed_assistants(library, event["scope"])
        # Only one can be the owner's own.
        taken = any(each.mine for each in present)
        back = [msgspec.structs.replace(each, mine=each.mine and not taken) for each in missing]
        update_meta(library, locate(library, event["scope"]), {"assistants": msgspec.to_builtins(present + back)})


def _still_missing(library: Library, event: dict[str, Any]) -> str:
    """What the removal took, in words; empty if it is back, or cannot come back."""
    if event["what"] == "entry":
        return next((hot_line(library, fact).text for fact in entries.removed_entries(library, event["id"])), "")
    if event["what"] == "synonyms":
        unknown = synonyms.unknown_synonyms(library, {event["key"]: event["words"]})
        return " = ".join([event["key"], *event["words"]]) if unknown else ""
    return ", ".join(each.name for each in _missing_assistants(library, event))


def _missing_assistants(library: Library, event: dict[str, Any]) -> list[Assistant]:
    present = {each.key for each in listed_assistants(library, event["scope"])}
    return [each for each in msgspec.convert(event["assistants"], list[Assistant]) if each.key not in present]
