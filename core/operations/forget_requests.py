"""A request in a conversation to forget something only hides it. The owner then takes that back, or erases it."""

from typing import Any

from core.clock import DAY
from core.errors import UserError
from core.events import add_event, get_event, list_events
from core.facts import editing
from core.facts.describing import describe_facts
from core.facts.records import facts_with_ids
from core.facts.spans import delete_unwanted
from core.journal.messages import describe_message, messages_with_ids
from core.library import Library
from core.operations.arguments import Count
from core.operations.registry import Result, operation
from core.scopes import View
from core.views.sync import updating

_DAYS_LISTED, _MOST_LISTED = 14, 20
_ASKED, _DISMISSED, _UNDONE = "asked_to_forget", "forget_request_dismissed", "forget_request_undone"


@operation(reads_only=True)
def forget_requests(library: Library) -> Result:
    """List the last two weeks' requests in a conversation to forget something, the newest first.

    Each has the `fragments` that are in the trash for it, and the `ids` with which `forget` erases all that it hid.
    One leaves the list when it is undone, erased or dismissed.
    """
    since = library.clock.now() - _DAYS_LISTED * DAY
    asked = [x for x in list_events(library, _MOST_LISTED, kinds=[_ASKED]) if library.clock.parse(x["time"]) > since]
    answers = (
        list_events(library, 2 * _MOST_LISTED, kinds=[_DISMISSED, _UNDONE], after=asked[-1]["seq"]) if asked else []
    )
    answered, asked_again, requests = {event["request"] for event in answers}, set[str](), []
    for event in (event for event in asked if event["seq"] not in answered):
        trashed = [x for x in facts_with_ids(library, event["trashed"]) if x.deleted and x.id not in asked_again]
        asked_again.update(event["trashed"])
        messages = messages_with_ids(library, [event["message"], *(source for source, *_ in _marked(event))])
        if event["message"] in messages and (trashed or not event["trashed"]):
            parts = [f"{source}.{start}-{stop}" for source, start, stop in _marked(event) if source in messages]
            hidden = {"fragments": describe_facts(library, View(), trashed), "ids": [x.id for x in trashed] + parts}
            requests.append(
                hidden | {"seq": event["seq"], "message": describe_message(library, messages[event["message"]])}
            )
    return {"requests": requests}


@operation()
def forget_request_undo(library: Library, *, seq: Count) -> Result:
    """Restore the fragments that a request put in the trash, and let agents have the words that it hid."""
    event = _request(library, seq)
    with updating(library), library.db.write():
        restored = [editing.restore(library, x) for x in facts_with_ids(library, event["trashed"]) if x.deleted]
        delete_unwanted(library, _marked(event))
        add_event(library, _UNDONE, event["scope"], request=seq)
    return {"restored": len(restored)}


@operation()
def forget_request_dismiss(library: Library, *, seq: Count) -> Result:
    """Take a request off `forget_requests`. What it hid stays hidden."""
    add_event(library, _DISMISSED, _request(library, seq)["scope"], request=seq)
    return {"seq": seq}


def _request(library: Library, seq: int) -> dict[str, Any]:
    if found := get_event(library, _ASKED, seq):
        return found
    raise UserError("That has changed, or is no longer here.", "Look at it again, then retry.")


def _marked(event: dict[str, Any]) -> list[tuple[str, int, int]]:
    """The stretches of messages that the request hid, beside its fragments."""
    return [(source, start, stop) for source, start, stop in event.get("marked", ())]
