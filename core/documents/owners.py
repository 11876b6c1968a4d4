"""The chats' files as documents to search, and whose chat a note that the host wrote is about."""

import re
from collections.abc import Iterator

from core.chats.folders import chats_on_disk
from core.chats.ids import CHAT_IN_SESSION_KEY, WHATSAPP, chat_scope
from core.chats.owners import owner_scopes
from core.documents.records import Document
from core.errors import UserError
from core.library import Library
from core.scopes import OWNER

_SESSION_KEY = re.compile(r"(?m)^- \*\*Session Key\*\*: *+(\S+)")
_SOURCE = re.compile(r"(?m)^- \*\*Source\*\*: *+([\w-]+)")
_ENVELOPE = re.compile(r"(?:\(untrusted[^\n]{0,60}\):|⟦openclaw:ctx⟧)\s*+```json([^`]*+)")
_FIELD = re.compile(r'"(\w{1,40})": *+"?([^"\n,}]{1,300})')


def chat_documents(library: Library) -> Iterator[Document]:
    for chat in chats_on_disk(library):
        for path in chat.markdown():
            yield Document(path, chat.scope, "chat")


def note_scope(library: Library, text: str) -> str | None:
    """Whose conversation a note in the workspace records. None if that is several scopes', or cannot be told."""
    source, owners = _SOURCE.search(text), owner_scopes(library)
    channel = source[1] if source else WHATSAPP
    keyed = filter(None, map(CHAT_IN_SESSION_KEY.fullmatch, _SESSION_KEY.findall(text)))
    envelopes = [dict(_FIELD.findall(body)) for body in _ENVELOPE.findall(text)]
    try:
        scopes = {_scope_in(key, channel) for key in keyed}
        if not scopes:
            if any(each.get("is_group_chat", "").startswith("true") or "group_subject" in each for each in envelopes):
                return None
            scopes = {chat_scope(channel, each["sender_id"]) for each in envelopes if "sender_id" in each}
            # Until the owner's own number is known, the one person in the main thread is taken for the owner.
            if len(scopes) == 1 and not any(owner.startswith(f"{channel}:") for owner in owners):
                return OWNER
    except UserError:
        return None
    scopes = {OWNER if scope in owners else scope for scope in scopes} or {OWNER}
    return scopes.pop() if len(scopes) == 1 else None


def _scope_in(key: re.Match[str], usual_channel: str) -> str:
    return chat_scope(key["channel"] or usual_channel, key["id"], "group" if key["kind"] == "group" else None)
