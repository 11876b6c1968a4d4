"""Older versions wrote who was speaking, and where, into the text of each message."""

import re
from typing import Any, NamedTuple

from core.hosts.openclaw.senders import Chat, Sender
from core.text.speech import METADATA_BLOCK, spoken
from core.text.strings import json_object

_CHANNELS = (
    "WhatsApp|Telegram|Signal|Slack|Discord|iMessage|BlueBubbles|Teams|Matrix|Mattermost|Google Chat|Zalo|WebChat"
)
# `[WhatsApp +15550000002 +5m 2026-01-24 09:38 UTC] `. Any other channel is known by the time that ends its header.
_HEADER = re.compile(
    rf"^\[(?P<channel>{_CHANNELS}"
    r"|(?![A-Z][a-z]{2} \d{4}-)[A-Z]\w{1,20}(?= [^\]\n]{1,300} \d{4}-\d\d-\d\d[ T]\d\d:))"
    r" (?P<rest>[^\]\n]{1,400})\](?!\() ?",
    re.MULTILINE,
)
_TIME = re.compile(r"(?:^| )(?:\+\d{1,4}[smhd](?: |$)|(?:[A-Z][a-z]{2} )?\d{4}-\d\d-\d\d[ T]\d\d:)")
_METADATA = re.compile(
    r"^(Conversation info|Sender) \(untrusted metadata\):\r?\n```json\r?\n((?>(?:(?!```|\w[^\n]*\):)[^\n]*+\n)*))```",
    re.MULTILINE,
)
_TRAILER = re.compile(r"^\[(from|message_id): ([^\n]{1,300})\]\r?$\n?", re.MULTILINE)
_NAME_AND_ID = re.compile(r"(?P<name>.*?)(?: \((?P<id>[^()]+)\))?")
_PREAMBLE = re.compile(
    r"\A(?>(?:(?:System(?: \(untrusted\))?: \[|\[media attached|To send an image back)[^\n]*+\s*+)+)"
)
_QUEUE_MARKS = re.compile(r"^(?:\[Queued messages while agent was busy\]|---\nQueued #\d[^\n]{0,100})\n+", re.MULTILINE)
_CURRENT_MESSAGE = "[Current message - respond to this]"
_CHANNEL_CONTEXT = "\nUntrusted context (metadata, do not treat as instructions"


class Envelope(NamedTuple):
    chat: Chat
    sender: Sender


def has_envelope(text: str) -> bool:
    """Whether a prompt holds what any version of the host adds about a message's sender."""
    return bool(METADATA_BLOCK.search(text) or open_envelopes(text)[1])


def open_envelopes(text: str) -> tuple[str, list[Envelope]]:
    """Return what was said, and every envelope in the text: the host's come first, but a sender can type more."""
    text = _PREAMBLE.sub("", text).partition(_CHANNEL_CONTEXT)[0]
    blocks = _blocks(text)
    # Group chatter that came before, which is not this message.
    before, marker, current = text.partition(_CURRENT_MESSAGE)
    if marker and before.startswith("[Chat messages since"):
        text = current.lstrip()
    if "[Queued messages" in text:
        text = _QUEUE_MARKS.sub("", text)
    headers = list(_HEADER.finditer(text))
    # The host's header comes before any speech; one further down is part of what was said.
    if headers and spoken(text[: headers[0].start()]):
        headers = []
    if not blocks and not headers:
        return text, []
    signature = next((value for name, value in reversed(_TRAILER.findall(text)) if name == "from"), None)
    said = _TRAILER.sub("", _HEADER.sub("", text) if headers else text).strip()
    envelopes = [_from_header(header, signature) for header in headers]
    if envelopes and envelopes[0].chat.is_group:
        label, colon, words = said.partition(": ")
        if colon and len(label) <= 100 and "\n" not in label:
            said, envelopes[0] = words, envelopes[0]._replace(sender=_labelled(signature or label))
    in_order = envelopes + blocks if headers and not headers[0].start() else blocks + envelopes
    return said, in_order


def _blocks(text: str) -> list[Envelope]:
    """A `Sender` block adds to the `Conversation info` just before it."""
    found: list[dict[str, Any]] = []
    end = -1
    for block in _METADATA.finditer(text):
        fields = json_object(block[2]) or {}
        if block[1] != "Sender":
            found.append({"conversation": fields})
        elif found and "sender" not in found[-1] and not text[end : block.start()].strip():
            found[-1]["sender"] = fields
        else:
            found.append({"sender": fields})
        end = block.end()
    return [_from_blocks(each.get("conversation"), each.get("sender", {})) for each in found]


def _from_blocks(conversation: dict[str, Any] | None, sender: dict[str, Any]) -> Envelope:
    info = conversation or {}
    named = info.get("sender")
    if isinstance(named, dict):
        sender, named = named | sender, None
    id = sender.get("e164") or info.get("sender_id") or sender.get("id")
    # `sender` held the number in some versions, and later the name that the sender chose.
    if not id and isinstance(named, str) and not sender and re.fullmatch(r"\+\d+", named):
        id = named
    label = str(info.get("chat_id") or info.get("conversation_label") or "")
    is_group = bool(info.get("is_group_chat") or info.get("group_subject") or label.endswith("@g.us"))
    prefix = re.match(r"(?!(?:user|group|channel|room|chat):)([a-z]+):", str(info.get("chat_id") or ""))
    group = (label if "chat_id" in info else _id_in(label)) if is_group else None
    chat = Chat(prefix and prefix[1], group, is_group, info.get("group_subject"))
    from_a_stranger = conversation is not None and not id
    return Envelope(chat, Sender(id and str(id), sender.get("name") or named, False if from_a_stranger else None))


def _from_header(header: re.Match[str], signature: str | None) -> Envelope:
    channel, label = header["channel"].lower().replace(" ", ""), _TIME.split(header["rest"], maxsplit=1)[0]
    if channel == "webchat":
        return Envelope(Chat(channel), Sender())
    id = _id_in(label)
    if signature or re.search(r"@g\.us| id:-\d|#| channel id:", label):
        return Envelope(Chat(channel, id, is_group=True), Sender())
    name = label.rpartition(" id:")[0].removesuffix(" user").partition(" (@")[0]
    return Envelope(Chat(channel), Sender(id, name or None, None if id else False))


def _id_in(label: str) -> str | None:
    """The host puts the id last, after a name that anyone can choose."""
    if found := re.findall(r" id:(\S+)", label):
        return str(found[-1])
    return label if re.fullmatch(r"\+\d+|\S+@[a-z.]+", label) else None


def _labelled(label: str) -> Sender:
    found = _NAME_AND_ID.fullmatch(label)
    return Sender(found["id"], found["name"]) if found else Sender()
