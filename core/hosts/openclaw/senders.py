"""Whose message a row is. When that is not sure, it is never the owner's."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from core.chats.ids import CHAT_IN_SESSION_KEY, WHATSAPP, chat_scope
from core.errors import UserError
from core.scopes import OWNER

# Stands for the channel where the host names none.
NO_CHANNEL = "openclaw"

_AUTOMATIC_KEY = re.compile(r"(?:agent:[^:]+:)?(?:subagent|cron|hook|acp|internal-session-effects|dreaming)\b")
_OWN_CLIENTS = re.compile(
    r"(?:openclaw|clawdbot|moltbot)-(?:control-ui|tui|macos|ios|android)|cli|gateway-client|webchat.*"
)
_PHONE_OR_JID = re.compile(r"\+\d+|.+@(?:g\.us|lid|c\.us|s\.whatsapp\.net)")
_CHANNEL_ALIASES = {"tg": "telegram"}
# Feishu can give each topic, and each sender in a group, a session. They are all one chat.
_PART_OF_A_GROUP = re.compile(r":(?:topic|sender):.*")
_CHANNELS_WITHOUT_PHONES = (None, "webchat", "telegram", "discord", "slack")


class Chat(NamedTuple):
    """Where a message was said, as far as the host tells. A DM's `id` is the other person's."""

    channel: str | None = None
    id: str | None = None
    is_group: bool = False
    name: str | None = None


class Sender(NamedTuple):
    id: str | None = None
    name: str | None = None
    marked_owner: bool | None = None


def chat_in_key(key: str) -> Chat | None:
    """The chat that a session key names. The main session, which all DMs may share, names none."""
    if found := CHAT_IN_SESSION_KEY.fullmatch(key):
        return Chat(found["channel"], found["id"], found["kind"] in ("group", "channel"))
    return None


def is_automatic(key: str) -> bool:
    """Whether programs, not people, write the user's side of this session."""
    return _AUTOMATIC_KEY.match(key) is not None


def likely_channel(id: str | None, latest: str | None) -> str | None:
    """Old transcripts name no channel; their index has only the session's latest."""
    return WHATSAPP if id and _PHONE_OR_JID.fullmatch(id) and latest in _CHANNELS_WITHOUT_PHONES else latest


def unattributed(thread: str) -> str:
    """A scope that only the owner, looking through every chat, can see."""
    return chat_scope(NO_CHANNEL, f"unknown-{thread}")


def split_owner_id(written: str) -> tuple[str | None, str]:
    """`telegram:123` is an account on one channel; a bare id or number holds on all."""
    channel, _, id = written.strip().partition(":")
    if not id or not channel[:1].isalpha():
        return None, written.strip()
    return _CHANNEL_ALIASES.get(channel.lower(), channel.lower()), id.removeprefix("user:")


class Owners:
    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = [split_owner_id(written) for written in ids]

    def scopes(self, channels: Iterable[str]) -> set[str]:
        """The scopes that DMs with the owner would have on these channels, were the owner someone else."""
        scopes = set()
        for channel, (own, id) in product(channels, self._ids):
            # An id that no sender can have is nobody's.
            with suppress(UserError):
                scopes.add(chat_scope(own or channel, id.lower()))
        return scopes

    def scope_of(self, chat: Chat, sender: Sender) -> str | None:
        """Return the scope of a message, or None if the host does not tell enough."""
        # Session keys are in lower case, and the plugin has only them to go by.
        channel, peer = chat.channel or NO_CHANNEL, (chat.id or sender.id or "").lower()
        try:
            if chat.is_group:
                return chat_scope(channel, _PART_OF_A_GROUP.sub("", peer), "group") if chat.id else None
            if not peer:
                return OWNER if sender.marked_owner or (sender.marked_owner is None and _is_local(chat)) else None
            scope = chat_scope(channel, peer)
            # The owner may also write in someone else's DM, from the phone or the control page.
            vouched = sender.marked_owner and sender.id and chat_scope(channel, sender.id.lower()) == scope
        except UserError:
            return None
        own_client = sender.marked_owner is None and chat.id is None and _OWN_CLIENTS.fullmatch(peer)
        return OWNER if vouched or own_client or scope in self.scopes([channel]) else scope


def _is_local(chat: Chat) -> bool:
    return chat.channel in (None, "webchat")
