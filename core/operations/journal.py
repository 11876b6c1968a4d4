"""Recording and reading messages."""

from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from core import limits
from core.events import add_event
from core.jobs import save as saving
from core.journal import gaps, threads
from core.journal import messages as journal
from core.library import Library
from core.operations.arguments import Count, Limit, Name, Text
from core.operations.registry import Result, operation
from core.projects.identity import project_of
from core.scopes import View

# A larger backlog is left to the resident process's background thread, so that recording stays quick.
_SAVED_WHILE_THE_CALLER_WAITS = 100


class Said(Struct):
    text: Text
    thread: Name
    id: Name | int | None = None
    role: journal.Speaker = "user"
    speaker: Annotated[str, Meta(max_length=limits.NAME_CHARACTERS)] | None = None
    time: str | None = None
    project: Name | None = None


@operation()
def record(
    library: Library,
    view: View,
    *,
    messages: Annotated[list[Said], Meta(max_length=limits.MESSAGES_PER_RECORD)],
    tokens: Count | None = None,
    window: Annotated[int, Meta(ge=1, le=10**12)] | None = None,
) -> Result:
    """Store messages, once each, and run the triggers. `tokens` of `window` is how full their thread's context is."""
    projects = {place: project_of(library, place) for place in {said.project for said in messages}}
    incoming = [_incoming(library, said, index, projects[said.project]) for index, said in enumerate(messages)]
    names = {message.thread for message in incoming}
    with _indexing(library), library.db.write():
        counts = journal.record(library, view.home, incoming, journal.API)
        if tokens is not None or window:
            for name in names:
                threads.set_fill(library, name, tokens, window)
    due = [each for name in sorted(names) for each in saving.due_threads(library, view, name)]
    if not library.resident or sum(thread.unsaved for thread, _ in due) <= _SAVED_WHILE_THE_CALLER_WAITS:
        saving.run_triggers(library, due)
    return msgspec.structs.asdict(counts)


def _indexing(library: Library) -> AbstractContextManager[None]:
    """A short-lived process leaves that to the next search, and so need not load the index."""
    if not library.resident:
        return nullcontext()
    from core.recall.engine import Recall

    return library.part(Recall).recording()


def _incoming(library: Library, said: Said, index: int, project: str | None) -> journal.Incoming:
    time = None if said.time is None else library.clock.parse(said.time, f"messages[{index}].time")
    id = None if said.id is None else str(said.id)
    return journal.Incoming(said.text, said.thread, id, said.role, said.speaker or None, time, project)


@operation(reads_only=True)
def messages(
    library: Library, view: View, *, thread: Name | None = None, limit: Limit = 1000, offset: Count = 0
) -> Result:
    """List the newest `limit` messages, oldest first. `offset` skips that many of the newest."""
    found = journal.latest_messages(library, view, thread, limit, offset)
    return {"messages": [journal.describe_message(library, message) for message in found]}


@operation()
def pause(library: Library, *, paused: bool = True) -> Result:
    """Pause or resume capture. What is said during a pause is never stored."""
    with library.db.write():
        if gaps.set_gap(library, paused):
            add_event(library, "paused" if paused else "resumed")
    return {"paused": paused}
