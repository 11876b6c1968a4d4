"""What the web UI's pages show beside the memories themselves."""

from contextlib import suppress
from datetime import timedelta
from typing import Annotated

from msgspec import Meta

from core.chats.listing import chats_by_activity
from core.chats.profiles import chat_name
from core.errors import UserError
from core.events import list_events
from core.facts.listing import count_active_between
from core.journal import messages as journal
from core.journal.finding import first_reply_between
from core.library import Library
from core.operations.arguments import Count, Name
from core.operations.registry import Result, operation
from core.recall.items import describe_item, find_item
from core.scopes import EVERY_SCOPE, View

_LONGEST_WAIT_FOR_A_REPLY = 3600


@operation(reads_only=True)
def calendar(library: Library, *, days: Annotated[int, Meta(ge=1, le=3660)] = 183) -> Result:
    """Count the current fragments of each of the last local days, oldest first."""
    clock, today = library.clock, library.clock.today()
    dates = [today - timedelta(days=ago) for ago in reversed(range(days))]
    return {"days": {str(day): count_active_between(library, clock.start_of(day), clock.end_of(day)) for day in dates}}


@operation(reads_only=True)
def chat_names(library: Library, *, scopes: tuple[Name, ...] = ()) -> Result:
    """Name these chats or, with no `scopes`, every chat, the latest first."""
    wanted = scopes or [chat.scope for chat, _ in chats_by_activity(library, View(EVERY_SCOPE))]
    return {"names": {scope: chat_name(library, scope) for scope in wanted}}


@operation(reads_only=True)
def injection(library: Library, *, seq: Count) -> Result:
    """Give what the `injected` event with this `seq` handed to an agent, and the exchange that it went into."""
    events = list_events(library, 1, kinds=["injected"], after=seq - 1, before=seq + 1)
    if not events:
        raise UserError("Nothing was recalled under that number.", "The Activity page lists what was.")
    event, items = events[0], []
    for id in event["items"]:
        # It may have been forgotten since.
        with suppress(UserError):
            items.append(describe_item(library, View(), find_item(library, View(), id), around=0))
    exchange = _exchange(library, event["scope"], event["thread"], library.clock.parse(event["time"]))
    described = [journal.describe_message(library, message) for message in exchange]
    return {"time": event["time"], "items": items, "gone": len(event["items"]) - len(items), "exchange": described}


def _exchange(library: Library, scope: str, thread: str | None, time: float) -> list[journal.Message]:
    """The assistant's first reply from `time` on, after the message that it answers."""
    reply = first_reply_between(library, scope, thread, time, time + _LONGEST_WAIT_FOR_A_REPLY)
    return [*journal.messages_before(library, reply, 1), reply] if reply else []
