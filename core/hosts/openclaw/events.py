"""Turn transcript events, which have the same shape in files and in the database, into journal entries."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from core.chats.ids import ChatType
from core.chats.profiles import Participant, note_chat, told_apart
from core.errors import UserError
from core.hosts.intake import Intake
from core.hosts.openclaw.envelopes import Envelope, open_envelopes
from core.hosts.openclaw.senders import Chat, Owners, Sender, is_automatic, likely_channel, unattributed
from core.hosts.openclaw.sessions import Session
from core.hosts.transcripts import Dropped, Entry, Row, Said, Skipped, State
from core.journal.messages import Incoming
from core.journal.threads import recent_threads
from core.scopes import OWNER, View

_WITHOUT_SPEECH = frozenset(
    "model_change thinking_level_change custom custom_message branch_summary label leaf session_info".split()
)
_OTHER_ROLES = ("toolResult", "tool", "custom", "system", "bashExecution", "branchSummary", "compactionSummary")
# Older versions mark their own prompts by nothing but the wording.
_HOST_PROMPT = re.compile(
    r"(?:\[[A-Z][a-z]{2} \d{4}-[^\]\n]{1,40}\] )?(?:Read HEARTBEAT\.md|Follow the heartbeat monitor"
    r"|Pre-compaction memory flush|A new session was started via|\[Startup context loaded by runtime\]"
    r"|\[Subagent Context\]|\[Inter-session message\]|A scheduled reminder has been triggered|An async command you ran"
    r"|A background task \"|\[cron:|GatewayRestart:|\[System Message\])"
)
_HOST_NOTICE = re.compile(r"\[OpenClaw [a-z ]{1,40}\]")
_HEARTBEAT_ANSWER = re.compile(r"\AHEARTBEAT_OK\b|\bHEARTBEAT_OK\W{0,3}\Z")
_COPIES_OF_DELIVERIES = ("delivery-mirror", "gateway-injected")
_SECONDS_BEFORE_HEADER = 2


class EventParser:
    """A `Parser` for one transcript. The thread is the session's id, which renames and upgrades keep."""

    def __init__(
        self,
        intake: Intake,
        thread: str,
        find_session: Callable[[str], Session | None],
        find_chat: Callable[[str], Chat | None] = lambda reference: None,
    ) -> None:
        self._library, self._owners = intake.library, Owners(intake.connection.owner_ids)
        self._thread, self._find_session, self._find_chat = thread, find_session, find_chat
        # Each chat's senders as the host names them, and as the journal does.
        self._met: dict[str, tuple[Chat, dict[Participant, Participant]]] = {}

    def __call__(self, row: Row, state: State) -> list[Entry] | None:
        kind = row.get("type")
        if kind == "session":
            # A fork begins with a copy of its parent's events.
            forked = self._time(row) if row.get("parentSession") else None
            state.update(thread=str(row.get("id") or self._thread), forked=forked)
            return []
        thread = state.setdefault("thread", self._thread)
        if kind in ("compaction", "reset"):
            state["dropped"] = True
            return [Dropped(thread)]
        if kind == "message":
            return self._message(row, thread, state)
        return [] if kind in _WITHOUT_SPEECH else None

    def note_chats(self) -> None:
        """Keep the names of the chats and people met, where any of their messages was kept."""
        for scope, (chat, people) in self._met.items():
            if recent_threads(self._library, View(scope), 1):
                name = chat.name if chat.is_group else next(iter(people)).name
                kind: ChatType = "group" if chat.is_group else "dm"
                # A meta.json that someone broke must not hold up the reading.
                with suppress(UserError):
                    note_chat(self._library, scope, type=kind, name=name, participants=people.values())

    def _message(self, row: Row, thread: str, state: State) -> list[Entry] | None:
        message, speaker = row["message"], None
        role, time = message["role"], self._time(row)
        if role not in ("user", "assistant"):
            return [Skipped()] if role in _OTHER_ROLES else None
        if role == "user":
            # If the row is broken, its answer must not go to whoever spoke before.
            state["scope"] = None
            text, state["scope"], speaker = self._speech_of(message, thread, state)
        else:
            state["dropped"] = False
            text = _answer(message)
        copied = time < (state.get("forked") or 0) - _SECONDS_BEFORE_HEADER
        if copied or not text or not state.get("scope"):
            return [Skipped()]
        id = row.get("id")
        return [Said(Incoming(text, thread, None if id is None else str(id), role, speaker, time), state["scope"])]

    def _time(self, row: Row) -> float:
        written = row.get("timestamp") or row["message"]["timestamp"]
        clock = self._library.clock
        return clock.parse(written if isinstance(written, str) else clock.iso(written / 1000))

    def _speech_of(self, message: Row, thread: str, state: State) -> tuple[str, str | None, str | None]:
        """Return a user row's speech, scope and speaker; no scope if no person wrote it."""
        text, marks = _text(message), message.get("__openclaw") or {}
        session = self._session(thread, state)
        origin = (message.get("provenance") or {}).get("kind", "external_user")
        by_the_host = origin != "external_user" or is_automatic(session.key) or _HOST_NOTICE.fullmatch(text)
        if by_the_host or marks.get("beforeAgentRunBlocked"):
            return "", None, None
        if marks.keys() & {"senderId", "senderIsOwner", "transport"}:
            envelopes = [self._from_marks(marks, session)]
        else:
            text, envelopes = open_envelopes(text)
            if not (text or envelopes) or _HOST_PROMPT.match(text):
                return "", None, None
            envelopes = self._completed(envelopes, session, state)
        chat, sender = envelopes[0]
        scope, *others = (self._owners.scope_of(*envelope) for envelope in envelopes)
        # Messages that were queued together share a row. What else a stranger types is still the stranger's.
        if scope is None or (scope == OWNER and set(others) - {OWNER}):
            return text, unattributed(thread), sender.name or sender.id
        return text, scope, sender.name if scope == OWNER else self._speaker(scope, chat, sender)

    def _speaker(self, scope: str, chat: Chat, sender: Sender) -> str | None:
        person, people = Participant(sender.name, sender.id), self._met.setdefault(scope, (chat, {}))[1]
        if person not in people:
            people[person] = told_apart(self._library, scope, person, people.values())
        return people[person].name or sender.id

    def _session(self, thread: str, state: State) -> Session:
        """The index of the files forgets a session when it ends, so what matters is kept in the state."""
        if session := self._find_session(thread):
            state.update(key=session.key, chat=session.chat or state.get("chat"))
        session = session or Session(state.get("key", ""))
        return session._replace(chat=state.get("chat") and Chat(*state["chat"]))

    def _from_marks(self, marks: Row, session: Session) -> Envelope:
        transport = marks.get("transport") or {}
        id, name = (marks.get(field) and str(marks[field]) for field in ("senderId", "senderName"))
        chat = self._find_chat(transport.get("conversationRef") or "")
        if session.chat and not (chat and chat.is_group and not session.chat.is_group):
            chat = session.chat._replace(channel=chat.channel) if chat else session.chat
        if not chat:
            # With no word of the session either, a sender on a channel may have been writing in a group.
            channel = transport.get("channel")
            chat = Chat(channel, is_group=not session.key and channel not in (None, "webchat"))
        return Envelope(chat, Sender(id, name, marks.get("senderIsOwner")))

    def _completed(self, envelopes: list[Envelope], session: Session, state: State) -> list[Envelope]:
        """Fill in what envelopes leave out, or stand in for a missing one."""
        latest, own = session.latest, session.chat
        if envelopes:
            state["enveloped"] = True
        else:
            # A bare message was typed on this machine, unless this version wraps no DM and a stranger has written.
            stranger = latest.id and self._owners.scope_of(Chat(latest.channel), Sender(latest.id)) != OWNER
            unsure = stranger and latest.channel != "webchat" and not state.get("enveloped")
            envelopes = [Envelope(Chat(), Sender(marked_owner=False if unsure else None))]
        completed = []
        for chat, sender in envelopes:
            found = own if own and (own.is_group or not chat.is_group) else chat
            if (known := found.id or sender.id) and not found.channel:
                found = found._replace(channel=chat.channel or likely_channel(known, latest.channel))
            completed.append(Envelope(found, sender))
        if completed[0].chat.is_group and not session.key:
            state["chat"] = completed[0].chat
        return completed


def _text(message: Row) -> str:
    content: Any = message["content"]
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        raise TypeError(type(content))
    return "\n".join(block["text"] for block in content if block.get("type") == "text")


def _answer(message: Row) -> str:
    text = _text(message)
    if message.get("model") in _COPIES_OF_DELIVERIES or (message.get("__openclaw") or {}).get("beforeAgentRunBlocked"):
        return ""
    return "" if _HEARTBEAT_ANSWER.search(text) else text
