"""Every message, stored once and word for word."""

import math
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct, structs
from msgspec.structs import astuple

from core.changes import log_changes
from core.events import add_event
from core.journal import gaps, overlap, projects, sessions, threads
from core.journal.cuts import cut_out, noted_cuts, showing_cuts
from core.journal.triggers import asks_to_forget, asks_to_save
from core.library import Library
from core.scopes import OWNER, View
from core.store.database import AMONG, among
from core.text.private import without_private
from core.text.secrets import LONGEST_REPLY, mask_reply, mask_secrets
from core.text.speech import spoken
from core.text.strings import hex_digest, well_formed

Speaker = Literal["user", "assistant"]
API, IMPORT = "api", "import"
COLUMNS = "seq, id, scope, thread, message_id, role, speaker, time, text, source, project"
_INSERT = f"INSERT OR IGNORE INTO messages ({COLUMNS}) VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_MASKED_IDS_PER_EVENT = 20


class Incoming(Struct):
    """A message on its way in. `id` is the sender's own; with no `time` it was said now."""

    text: str
    thread: str
    id: str | None = None
    role: Speaker = "user"
    speaker: str | None = None
    time: float | None = None
    project: str | None = None
    # The id names this message in any thread, so a copy in another thread is a duplicate.
    id_spans_threads: bool = False


class Message(Struct, frozen=True):
    """A stored message. `source` is `api`, a host's name, or `import` for old history."""

    seq: int
    id: str
    scope: str
    thread: str
    message_id: str | None
    role: Speaker
    speaker: str | None
    time: float
    text: str
    source: str
    project: str | None


class Recorded(Struct):
    """`skipped` held no speech, or fell in a pause, an excluded chat or an ignored project, or had been forgotten.

    `masked` counts the recorded messages in which a secret was masked.
    """

    recorded: int = 0
    duplicates: int = 0
    skipped: int = 0
    masked: int = 0


def record(library: Library, scope: str, incoming: Sequence[Incoming], source: str) -> Recorded:
    """Store what is new in one transaction, and count it toward the triggers. `scope` is in its canonical form."""
    prepared = list(_prepare(incoming, scope, source, library.clock.now()))
    had_secret = {message.id for message, changed in prepared if changed}
    masked: list[str] = []
    phrases = library.settings.triggers.phrases
    new: dict[str, list[Message]] = {}
    with library.db.write():
        allowed = _allowed(library, scope, _in_projects(library, [message for message, _ in prepared]))
        for said in allowed:
            message = _masked_as_reply(library, said)
            if overlap.claim_exported(library, scope, message.thread, message.id, message.time, message.text):
                continue
            if library.db.run(_INSERT, astuple(message)[1:]).rowcount:
                new.setdefault(message.thread, []).append(message)
                if message.text != said.text or said.id in had_secret:
                    masked.append(message.id)
        if masked:
            add_event(library, "masked", scope, count=len(masked), ids=masked[:_MASKED_IDS_PER_EVENT])
        for thread, messages in new.items():
            times = [message.time for message in messages]
            threads.count_messages(library, scope, thread, source, times)
            project = next((message.project for message in messages if message.project), None)
            sessions.extend_session(library, scope, thread, project, times)
            texts = (message.text for message in messages if message.role == "user")
            wanted = (asks_to_forget(text) or (scope == OWNER and asks_to_save(text, phrases)) for text in texts)
            if source != IMPORT and any(wanted):
                threads.request_save(library, thread, "phrase", scope)
    count = sum(map(len, new.values()))
    if count:
        library.wake.set()
    return Recorded(count, len(allowed) - count, len(incoming) - len(allowed), len(masked))


def _prepare(incoming: Sequence[Incoming], scope: str, source: str, now: float) -> Iterator[tuple[Message, bool]]:
    """Yield each message that holds speech, and whether a secret was masked in it."""
    occurrences: Counter[str] = Counter()
    for item in incoming:
        said = without_private(spoken(well_formed(item.text)))
        text = mask_secrets(said)
        if not text:
            continue
        if item.id is not None:
            key = item.id
        elif item.time is not None:
            # Two identical messages in one minute are both real.
            key = f"{item.time}\n{item.role}\n{item.speaker}\n{text}"
            occurrences[item.thread + key] += 1
            key += f"\n{occurrences[item.thread + key]}"
        else:
            key = uuid.uuid4().hex
        thread = well_formed(item.thread)
        message = Message(
            seq=0,
            id=journal_id(scope, "" if item.id_spans_threads else thread, key),
            scope=scope,
            thread=thread,
            message_id=item.id and well_formed(item.id),
            role=item.role,
            speaker=item.speaker and mask_secrets(well_formed(item.speaker)),
            time=now if item.time is None else item.time,
            text=text,
            source=source,
            project=item.project and well_formed(item.project),
        )
        yield message, text != said


def _masked_as_reply(library: Library, message: Message) -> Message:
    """People send a password by itself, after the message that asks for it or announces it."""
    if len(message.text) > LONGEST_REPLY:
        return message
    sql = "SELECT text FROM messages WHERE scope = ? AND thread = ? ORDER BY seq DESC LIMIT 1"
    previous = library.db.value(sql, (message.scope, message.thread)) or ""
    return structs.replace(message, text=mask_reply(previous, message.text))


def _in_projects(library: Library, messages: list[Message]) -> list[Message]:
    """Give each message its project's id, and leave out those of a project that is not to be remembered."""
    found = projects.ensure_projects(library, (message.project for message in messages))
    return [
        structs.replace(message, project=project.id) if project else message
        for message, project in ((each, found.get(each.project)) for each in messages)
        if not (project and project.ignored)
    ]


def _allowed(library: Library, scope: str, messages: list[Message]) -> list[Message]:
    if closed := gaps.gaps_of(library, scope):
        # A live caller's clock may run behind ours, so an open gap takes whatever it sends.
        if any(message.source == API for message in messages) and any(stop == math.inf for _, stop in closed):
            return []
        messages = [kept for kept in messages if not any(start <= kept.time < stop for start, stop in closed)]
    if gaps.any_forgotten(library):
        messages = [
            kept
            for kept in (_with_cuts(library, message) for message in messages)
            if not gaps.is_forgotten(library, kept.time, kept.id, gaps.text_key(scope, kept.text))
        ]
    return messages


def _with_cuts(library: Library, message: Message) -> Message:
    extents = noted_cuts(library, message.id).get(message.id)
    return structs.replace(message, text=cut_out(message.text, extents)) if extents else message


def journal_id(scope: str, thread: str, key: str) -> str:
    """The same message gets the same id on any machine.

    Ids start alike within a thread, and again where keys do, so that a batch touches few pages of each index.
    """
    place = f"{scope}\0{thread}"
    return "msg_" + hex_digest(place, 2) + hex_digest(f"\0{key[:6]}", 1) + hex_digest(f"{place}\0{key}", 9)


def select_messages(library: Library, clauses: str, parameters: Sequence[object] = ()) -> list[Message]:
    """Return the messages that SQL `clauses`, from WHERE on, pick."""
    return [Message(*row) for row in library.db.run(f"SELECT {COLUMNS} FROM messages {clauses}", parameters)]


def messages_with_ids(library: Library, ids: Iterable[str]) -> dict[str, Message]:
    return {message.id: message for message in select_messages(library, f"WHERE id {AMONG}", (among(ids),))}


def adopt_message(library: Library, message: Message) -> bool:
    """Store another home's message as it is, unless it is here or was forgotten here. Say whether it was stored."""
    message = _with_cuts(library, message)
    if gaps.is_barred(library, message.scope, message.id, message.text, message.time):
        return False
    if message.project:
        message = structs.replace(message, project=projects.ensure_project(library, message.project).id)
    sessions.extend_session(library, message.scope, message.thread, message.project, [message.time])
    return library.db.run(_INSERT, astuple(message)[1:]).rowcount > 0


def move_messages(library: Library, project: str, into: str) -> None:
    sql = """UPDATE messages SET project = ?2 WHERE project = ?1
             AND (scope, thread) IN (SELECT scope, thread FROM sessions WHERE project IS NOT NULL) RETURNING id"""
    log_changes(library, library.db.column(sql, (project, into)), "moved")


def find_message(library: Library, view: View, id: str) -> Message | None:
    return next((found for found in select_messages(library, "WHERE id = ?", (id,)) if view.opens(found.scope)), None)


def latest_messages(library: Library, view: View, thread: str | None, limit: int, offset: int = 0) -> list[Message]:
    """Return the newest messages, oldest first."""
    visible, parameters = view.listing()
    if thread is not None:
        visible, parameters = f"{visible} AND thread = ?", [*parameters, thread]
    clauses = f"WHERE {visible} ORDER BY time DESC, seq DESC LIMIT ? OFFSET ?"
    return select_messages(library, clauses, (*parameters, limit, offset))[::-1]


def messages_before(library: Library, message: Message, count: int) -> list[Message]:
    clauses = "WHERE scope = ? AND thread = ? AND seq < ? ORDER BY seq DESC LIMIT ?"
    return select_messages(library, clauses, (message.scope, message.thread, message.seq, count))[::-1]


def messages_after(library: Library, scope: str, thread: str, seq: int, count: int) -> list[Message]:
    clauses = "WHERE scope = ? AND thread = ? AND seq > ? ORDER BY seq LIMIT ?"
    return select_messages(library, clauses, (scope, thread, seq, count))


def describe_message(library: Library, message: Message) -> dict[str, Any]:
    fields = ("id", "message_id", "scope", "thread", "role", "speaker", "source", "project")
    shown = {"text": showing_cuts(message.text), "time": library.clock.iso(message.time)}
    return {name: getattr(message, name) for name in fields} | shown
