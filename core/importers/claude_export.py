"""Claude's data export."""

from collections.abc import Iterator

from msgspec import Struct

from core.importers.conversations import conversations_format
from core.importers.job import Job
from core.importers.times import foreign_time
from core.journal.messages import Incoming, Speaker

_ROLES: dict[str, Speaker] = {"human": "user", "assistant": "assistant"}


class Block(Struct):
    type: str = "text"
    text: str | None = None


class Said(Struct):
    sender: str
    uuid: str | None = None
    text: str | None = None
    content: list[Block] | None = None
    created_at: str | None = None


class Conversation(Struct):
    chat_messages: list[Said]
    uuid: str | None = None
    name: str | None = None
    created_at: str | None = None


def _messages(job: Job, conversation: Conversation) -> Iterator[Incoming]:
    name = conversation.uuid or f"{conversation.name} {conversation.created_at}"
    time = foreign_time(job.library.clock, conversation.created_at)
    for position, said in enumerate(conversation.chat_messages):
        if said.sender not in _ROLES:
            job.counts.update(["skipped"])
        elif text := _speech(said):
            time = foreign_time(job.library.clock, said.created_at) or time
            yield Incoming(text, f"claude:{name}", said.uuid or str(position), _ROLES[said.sender], time=time)


def _speech(said: Said) -> str:
    """Where there are blocks, `text` mixes in thinking and stand-ins for tool calls."""
    spoken = "\n\n".join(block.text for block in said.content or () if block.type == "text" and block.text)
    return spoken or ("" if said.sender == "assistant" and said.content else said.text or "")


FORMAT = conversations_format("claude", "chat_messages", Conversation, _messages)
