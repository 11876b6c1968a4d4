"""Claude's data export."""

from collections.abc import Iterator

from msgspec import Struct

from core.importers.answer_markup import without_citations, without_reasoning, without_stand_ins
from core.importers.conversations import conversations_format, count_parts
from core.importers.job import Job, Omission
from core.importers.times import foreign_time
from core.journal.messages import Incoming, Speaker
from core.text.speech import as_handed_over

_ROLES: dict[str, Speaker] = {"human": "user", "user": "user", "assistant": "assistant"}
_BLOCKS: dict[str, Omission] = {
    "thinking": "reasoning",
    "redacted_thinking": "reasoning",
    "image": "media",
    "token_budget": "hidden",
}


class Block(Struct):
    type: str = "text"
    text: str | None = None


class Attachment(Struct):
    """A long paste, or the text of an uploaded document."""

    extracted_content: str | None = None


class Said(Struct):
    sender: str
    uuid: str | None = None
    text: str | None = None
    content: list[Block] | None = None
    attachments: list[Attachment] | None = None
    files: list[object] | None = None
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
            job.leave_out("hidden" if said.sender == "system" else "unreadable")
            continue
        time, id = foreign_time(job.library.clock, said.created_at) or time, said.uuid or str(position)
        text, omitted = _speech(said)
        pasted = [paste for each in said.attachments or () if (paste := as_handed_over(each.extracted_content or ""))]
        # An uploaded document is listed both as a file and as an attachment.
        omitted += ["media"] * (max(len(said.files or ()), len(said.attachments or ())) - len(pasted))
        count_parts(job, bool(text or pasted), omitted)
        for number, part in enumerate(filter(None, (text, *pasted))):
            yield Incoming(part, f"claude:{name}", f"{id}:{number}" if number else id, _ROLES[said.sender], time=time)


def _speech(said: Said) -> tuple[str, list[Omission]]:
    """Return what was said, and what else the message held. Where there are blocks, `text` mixes them all."""
    blocks = said.content or []
    text = "\n\n".join(block.text for block in blocks if block.text and block.type in ("text", "voice_note"))
    omitted = [_BLOCKS.get(block.type, "tools") for block in blocks if block.type not in ("text", "voice_note")]
    if said.sender != "assistant":
        return text or said.text or "", omitted
    text, thoughts = without_reasoning(text or ("" if omitted else said.text or ""))
    text, calls = without_stand_ins(text)
    omitted += ["reasoning"] * thoughts
    omitted += ["tools"] * calls
    return without_citations(text).strip(), omitted


FORMAT = conversations_format("claude", "chat_messages", Conversation, _messages)
