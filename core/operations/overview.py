"""What the web UI's pages show beside the memories themselves."""

from contextlib import suppress
from datetime import timedelta
from typing import Annotated

from msgspec import Meta

from core.chats.listing import chats_by_activity, describe_chat, known_chat
from core.chats.profiles import chat_name
from core.errors import UserError
from core.events import get_event
from core.facts.describing import describe_facts
from core.facts.finding import amended_by, find_fact, successors
from core.facts.listing import count_active_between
from core.facts.marks import Excerpt, annotate
from core.facts.records import facts_with_ids
from core.journal import messages as journal
from core.journal.browsing import Speakers, Transcript
from core.journal.finding import first_reply_between
from core.library import Library
from core.operations.arguments import Count, Limit, Name
from core.operations.registry import Result, operation
from core.projects import timeline
from core.recall.items import describe_item, find_item
from core.scopes import EVERY_SCOPE, View
from core.views.chat_files import files_of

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
def chat_outline(library: Library, view: View, *, id: Name | None = None) -> Result:
    """`chat_view` with only the names of the files, which is quick however long they are."""
    chat = known_chat(library, view, id)
    return describe_chat(library, view, chat) | {"files": [path.name for path in files_of(chat)]}


@operation(reads_only=True)
def thread_title(library: Library, view: View, *, thread: Name) -> Result:
    """Give the host's title for a thread, or else what was first asked in it, or else null."""
    return {"title": timeline.thread_title(library, view.home, thread)}


@operation(reads_only=True)
def injection(library: Library, *, seq: Count) -> Result:
    """Give the `text` that the `injected` event with this `seq` handed to an agent, and the exchange that it went into.

    `items` are the memories that it was drawn from, as they are now.
    """
    if not (event := get_event(library, "injected", seq)):
        raise UserError("Nothing was recalled under that number.", "The Activity page lists what was.")
    items = []
    for id in event["items"]:
        # It may have been forgotten since.
        with suppress(UserError):
            items.append(describe_item(library, View(), find_item(library, View(), id), around=0))
    exchange = _exchange(library, event["scope"], event["thread"], library.clock.parse(event["time"]))
    described = [journal.describe_message(library, message) for message in exchange]
    handed = {"time": event["time"], "text": event.get("text")}
    return handed | {"items": items, "gone": len(event["items"]) - len(items), "exchange": described}


@operation(reads_only=True)
def transcript(
    library: Library,
    view: View,
    *,
    thread: Name | None = None,
    size: Limit = 100,
    page: Limit | None = None,
    day: Name | None = None,
    message: Name | None = None,
) -> Result:
    """Give one page of a thread or a whole scope, oldest message first, with each message's `mark` and `voice`.

    It is the page that holds `message` or the start of `day`, else number `page`, else the last.
    """
    messages = Transcript(library, view.home, thread)
    total, sought = len(messages), journal.find_message(library, view, message) if message else None
    if day:
        sought = messages.first_from(library.clock.parse(day, "day"))
    last = max(total - 1, 0) // size + 1
    page = min(messages.position_of(sought) // size + 1 if sought else last if day else page or last, last)
    shown = messages.page((page - 1) * size, size)
    excerpts = [Excerpt.of(each) for each in shown]
    described = [
        journal.describe_message(library, each)
        | {"focus": each == sought, "mark": next((mark.why for mark in known.marks), None)}
        | {"voice": next((span.kind for span in known.foreign), None)}
        for each, known in zip(shown, annotate(library, excerpts), strict=True)
    ]
    return {"messages": described, "total": total, "page": page}


@operation(reads_only=True)
def speakers(library: Library, view: View, *, limit: Limit = 200) -> Result:
    """Name the people who have spoken, the latest first."""
    return {"names": library.part(Speakers).names(view)[:limit]}


@operation(reads_only=True)
def fragment_links(library: Library, view: View, *, id: Name) -> Result:
    """Give the fragment that is `current` in place of this one, and those `linked` to it by a possible change."""
    fact = find_fact(library, view, id)
    linked = [*facts_with_ids(library, [fact.amended_by or ""]), *amended_by(library, [id])]
    current = describe_facts(library, view, [each for each in successors(library, fact)[-1:] if each.holds])
    return {
        "current": current[0] if current else None,
        "linked": describe_facts(library, view, [each for each in linked if each.holds]),
    }


def _exchange(library: Library, scope: str, thread: str | None, time: float) -> list[journal.Message]:
    """The assistant's first reply from `time` on, after the message that it answers."""
    reply = first_reply_between(library, scope, thread, time, time + _LONGEST_WAIT_FOR_A_REPLY)
    return [*journal.messages_before(library, reply, 1), reply] if reply else []
