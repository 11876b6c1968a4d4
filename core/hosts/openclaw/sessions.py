"""What OpenClaw keeps about a session beside its transcript."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from core.hosts.openclaw.senders import Chat, chat_in_key
from core.hosts.transcripts import Fill, State


class Session(NamedTuple):
    """`chat` is the one chat that the session is for, if any; `latest` is where its last message came from."""

    key: str = ""
    chat: Chat | None = None
    latest: Chat = Chat()
    tokens: int | None = None
    window: int | None = None


def session_from(key: str, entry: Mapping[str, Any]) -> Session:
    """Read an entry of `sessions.json`, which is also what the database keeps."""
    origin = _mapping(entry.get("origin")) or _mapping(_mapping(entry.get("delivery")).get("origin"))
    channel = _text(entry.get("channel") or origin.get("provider") or entry.get("lastChannel"))
    chat, subject = chat_in_key(key), _text(entry.get("subject"))
    if chat:
        chat = chat._replace(channel=chat.channel or channel, name=subject)
    elif entry.get("chatType") in ("group", "channel") and not key.endswith(":main"):
        chat = Chat(channel, _text(entry.get("groupId")), True, subject)
    # After a compaction the old total stays, and is flagged.
    tokens = _count(entry.get("totalTokens")) if entry.get("totalTokensFresh") is not False else None
    return Session(
        key, chat, Chat(channel, _text(origin.get("from"))), tokens, _count(entry.get("contextTokens")) or None
    )


def fill_of(session: Session, thread: str, state: State) -> list[Fill]:
    """The host's count is from its last reply, so it is void between a compaction and the next."""
    tokens = None if state.get("dropped") else session.tokens
    return [Fill(thread, tokens, session.window)] if tokens is not None or session.window else []


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _count(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**53 else None
