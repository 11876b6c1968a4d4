"""The formats that `import` knows."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from core.errors import UserError
from core.importers import (
    chatgpt,
    claude_export,
    layered_memory,
    memtray_export,
    starmemory,
    whatsapp_export,
    whatsapp_skill,
)
from core.importers.containers import unwrapped
from core.importers.job import Format
from core.importers.source import Source

_MOST_WRAPPERS = 2
FORMATS: tuple[Format, ...] = (
    memtray_export.FORMAT,
    starmemory.FORMAT,
    chatgpt.FORMAT,
    claude_export.FORMAT,
    layered_memory.FORMAT,
    whatsapp_export.FORMAT,
    whatsapp_skill.FORMAT,
)


@contextmanager
def recognised(source: Source, scratch: Path, wrappers: int = _MOST_WRAPPERS) -> Iterator[tuple[Source, list[Format]]]:
    """Give what is to be read, and every format that it holds: a workspace may have both notes and chats.

    Zips inside it are opened only if it is nothing itself, since a chat's attachment may be anyone's export.
    """
    if found := [format for format in FORMATS if format.recognises(source)]:
        # memtray's own export holds notes and chats too, and places them itself.
        yield source, [memtray_export.FORMAT] if memtray_export.FORMAT in found else found
        return
    with unwrapped(source, scratch) if wrappers else nullcontext() as inner:
        if not inner:
            raise _unknown(source)
        with recognised(inner, scratch, wrappers - 1) as both:
            yield both


def _unknown(source: Source) -> UserError:
    if any(file.path.name == "conversations.json" and file.head().strip() == b"[]" for file in source.files):
        return UserError("{path} holds no messages.", "Export the chat again.", path=source.path)
    return UserError(
        "{path} is not in a format that memtray imports.",
        "It takes a WhatsApp export (.txt or .zip), the WhatsApp skill's folders, a ChatGPT or Claude export, "
        "a layered-memory workspace, fragments.json, or a memtray export.",
        path=source.path,
    )
