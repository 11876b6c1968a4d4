"""ChatGPT's data export. Each conversation is a tree, whose other branches are edited questions and redone answers."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from core.importers.conversations import conversations_format
from core.importers.job import Job
from core.importers.times import foreign_time
from core.journal.messages import Incoming, Speaker

_SPEECH = ("text", "multimodal_text")
# What the assistant sends to `bio` is a note for ChatGPT's own memory; any other recipient is a tool.
_HEARD = (None, "all", "bio")
_CITATION = re.compile("\ue200(?:file)?cite[^\ue200\ue201]*+\ue201|【\\d[\\d:]*+†[^【】]*+】")


class Author(Struct):
    role: str


class Content(Struct):
    content_type: str = "text"
    parts: list[Any] | None = None


class Said(Struct):
    author: Author
    content: Content | None = None
    create_time: float | str | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class Node(Struct):
    parent: str | None = None
    message: Said | None = None


class Conversation(Struct):
    mapping: dict[str, Node]
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: float | str | None = None
    current_node: str | None = None


def _messages(job: Job, conversation: Conversation) -> Iterator[Incoming]:
    name = conversation.conversation_id or conversation.id or f"{conversation.title} {conversation.create_time}"
    time = foreign_time(job.library.clock, conversation.create_time)
    for id, node in _shown_branch(conversation):
        if node.message and (text := _speech(node.message)):
            time = foreign_time(job.library.clock, node.message.create_time) or time
            role: Speaker = "user" if node.message.author.role == "user" else "assistant"
            yield Incoming(text, f"chatgpt:{name}", id, role, time=time)


def _shown_branch(conversation: Conversation) -> list[tuple[str, Node]]:
    nodes = conversation.mapping
    if conversation.current_node not in nodes:
        return list(nodes.items())
    branch: dict[str, Node] = {}
    id = conversation.current_node
    while id in nodes and id not in branch:
        branch[id] = nodes[id]
        id = nodes[id].parent or ""
    return list(branch.items())[::-1]


def _speech(said: Said) -> str:
    hidden = (said.metadata or {}).get("is_visually_hidden_from_conversation")
    if hidden or said.author.role not in ("user", "assistant") or said.recipient not in _HEARD:
        return ""
    parts = said.content.parts if said.content and said.content.content_type in _SPEECH else None
    # A part is text, an image, or a transcription of speech.
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts or ())
    return _CITATION.sub("", "\n".join(text for text in texts if isinstance(text, str))).strip()


FORMAT = conversations_format("chatgpt", "mapping", Conversation, _messages)
