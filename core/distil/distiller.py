"""Pick out what is worth keeping from a batch of messages."""

import re
from collections.abc import Sequence

from msgspec import Struct

from core.capture.journal import Message
from core.fragments.records import Layer
from core.library import Library

_ABOUT_THE_SPEAKER = re.compile(r"(?i)\b(?:I|my|we|our|remember)\b|我|记住|决定")


class Item(Struct, frozen=True):
    """A statement to keep. `category` is fact, preference, decision, task, lesson, person or problem."""

    text: str
    message: Message
    category: str = "fact"
    importance: float = 0.5
    layer: Layer = "surface"
    explicit: bool = False


def distil(library: Library, messages: Sequence[Message], earlier: Sequence[Message] = ()) -> list[Item]:
    """Return the items in `messages`. `earlier` came just before them, and is read only for context."""
    return [
        Item(sentence.strip(), message)
        for message in messages
        if message.role == "user"
        for sentence in re.split(r"(?<=[.!?]) |(?<=[。！？\n])", message.text)
        if _ABOUT_THE_SPEAKER.search(sentence) and not sentence.rstrip().endswith(("?", "？"))
    ]
