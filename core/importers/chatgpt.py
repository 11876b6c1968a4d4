"""ChatGPT's data export. Each conversation is a tree, whose other branches are edited questions and redone answers."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from core import limits
from core.errors import UserError
from core.importers.answer_markup import without_citations
from core.importers.conversations import conversations_format, count_parts
from core.importers.job import Job, Omission
from core.importers.times import foreign_time
from core.importers.whole_files import read_whole
from core.journal.messages import Incoming, Speaker
from core.text.speech import as_handed_over

_SPEECH = ("text", "multimodal_text")
_REASONING = ("thoughts", "reasoning_recap")
# What the assistant sends to `bio` is a note for ChatGPT's own memory; any other recipient is a tool.
_HEARD = (None, "all", "bio")


class Author(Struct):
    role: str


class Content(Struct):
    content_type: str = "text"
    parts: list[Any] | None = None


class Said(Struct):
    author: Author | None = None
    content: Content | None = None
    create_time: float | str | None = None
    recipient: str | None = None
    channel: str | None = None
    metadata: dict[str, Any] | None = None

    @property
    def role(self) -> str | None:
        return self.author.role if self.author else None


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
    shown = _shown_branch(conversation)
    others = conversation.mapping.keys() - dict(shown).keys()
    job.leave_out("branches", sum(conversation.mapping[id].message is not None for id in others))
    for id, said in ((id, node.message) for id, node in shown if node.message):
        if cause := _why_unspoken(said):
            job.leave_out(cause)
            continue
        time = foreign_time(job.library.clock, said.create_time) or time
        role: Speaker = "user" if said.role == "user" else "assistant"
        (text, pictures), attached = _speech(said), _attachments(said)
        pasted = {f"{id}:{each.get('id')}": paste for each in attached if (paste := _pasted(job, each))}
        count_parts(job, bool(text or pasted), ["media"] * max(pictures, len(attached) - len(pasted)))
        for key, part in ({id: text} | pasted).items():
            if part:
                yield Incoming(part, f"chatgpt:{name}", key, role, time=time)


def _shown_branch(conversation: Conversation) -> list[tuple[str, Node]]:
    nodes = conversation.mapping
    if conversation.current_node not in nodes:
        return list(nodes.items())
    branch: dict[str, Node] = {}
    id = conversation.current_node
    while id in nodes and id not in branch:
        branch[id] = nodes[id]
        id = nodes[id].parent or ""
    # With a link missing, what lies before it cannot be told from another branch.
    is_cut_off = id and id not in nodes and any(node.parent is None for node in nodes.values())
    return list(nodes.items()) if is_cut_off else list(branch.items())[::-1]


def _why_unspoken(said: Said) -> Omission | None:
    metadata, kind = said.metadata or {}, said.content.content_type if said.content else "text"
    if kind in _REASONING or said.channel == "analysis" or metadata.get("is_thinking_preamble_message"):
        return "reasoning"
    if metadata.get("is_visually_hidden_from_conversation") or said.role == "system" or kind.endswith("_context"):
        return "hidden"
    if said.role not in ("user", "assistant") or said.recipient not in _HEARD or kind not in _SPEECH:
        return "tools"
    return None


def _speech(said: Said) -> tuple[str, int]:
    """Return the text, and how many parts have none. A part is text, a picture, a sound or its transcription."""
    parts = [
        part.get("text") if isinstance(part, dict) else part for part in (said.content and said.content.parts) or ()
    ]
    texts = [text for text in parts if isinstance(text, str)]
    text = "\n".join(texts)
    return (text if said.role == "user" else without_citations(text)).strip(), len(parts) - len(texts)


def _attachments(said: Said) -> list[dict[str, Any]]:
    listed = (said.metadata or {}).get("attachments")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _pasted(job: Job, attachment: dict[str, Any]) -> str:
    """A long paste becomes a text file in the export, whose name starts with the attachment's id."""
    id = attachment.get("id")
    if isinstance(id, str) and id and (attachment.get("is_big_paste") or attachment.get("mime_type") == "text/plain"):
        file = job.file_starting(id)
        with suppress(UserError):
            return as_handed_over(read_whole(file)) if file and file.size <= 4 * limits.MESSAGE_CHARACTERS else ""
    return ""


FORMAT = conversations_format("chatgpt", "mapping", Conversation, _messages)
