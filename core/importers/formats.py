"""The formats that `import` knows."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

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
from core.importers.containers import conversation_zips, unwrapped, zips_in
from core.importers.job import Format
from core.importers.source import Source

_MOST_WRAPPERS = 3
FORMATS: tuple[Format, ...] = (
    memtray_export.FORMAT,
    starmemory.FORMAT,
    chatgpt.FORMAT,
    claude_export.FORMAT,
    layered_memory.FORMAT,
    whatsapp_export.FORMAT,
    whatsapp_skill.FORMAT,
)
_CONVERSATIONS = (chatgpt.FORMAT, claude_export.FORMAT)
_NAMES_SHOWN = 5


class Recognised(NamedTuple):
    """What is to be read, and as what. `passed_over` are the formats of files that may be attachments or uploads."""

    source: Source
    formats: list[Format]
    passed_over: list[Format]


@contextmanager
def recognised(source: Source, scratch: Path, wrappers: int = _MOST_WRAPPERS) -> Iterator[Recognised]:
    """Give every format that the source holds: a workspace may have both notes and chats.

    Zips inside it are opened only if it is nothing itself, or they hold more of its conversations.
    """
    found = [format for format in FORMATS if format.recognises(source)]
    own, passed_over = _own_formats(source, found)
    if own:
        parts = conversation_zips(source) if set(own) <= set(_CONVERSATIONS) else []
        with unwrapped(source, parts, scratch, _holds_conversations) as more:
            yield Recognised(source._replace(files=source.files + more.files), own, passed_over)
        return
    with unwrapped(source, zips_in(source) if wrappers else [], scratch, _holds_conversations) as inner:
        if not inner.files:
            raise _unknown(source)
        with recognised(inner, scratch, wrappers - 1) as result:
            yield result


def _own_formats(source: Source, found: list[Format]) -> tuple[list[Format], list[Format]]:
    """What someone attached to a chat must not be taken for the owner's own history or memory."""
    if memtray_export.FORMAT in found:
        # It holds notes and chats too, and places them itself.
        return [memtray_export.FORMAT], []
    attachable: tuple[Format, ...] = ()
    if whatsapp_export.FORMAT in found and whatsapp_export.is_named_as_export(source):
        attachable = (*_CONVERSATIONS, starmemory.FORMAT)
        if source.is_folder and not (source.path / "memory").is_dir():
            attachable += (layered_memory.FORMAT,)
    elif not set(found).isdisjoint(_CONVERSATIONS):
        attachable = (whatsapp_export.FORMAT, starmemory.FORMAT)
    return [each for each in found if each not in attachable], [each for each in found if each in attachable]


def _holds_conversations(source: Source) -> bool:
    if whatsapp_export.is_named_as_export(source):
        return False
    return any(format.recognises(source) for format in _CONVERSATIONS) or bool(conversation_zips(source))


def _unknown(source: Source) -> UserError:
    if any(file.path.name == "conversations.json" and file.head().strip() == b"[]" for file in source.files):
        return UserError("{path} holds no messages.", "Export the chat again.", path=source.path)
    if start := whatsapp_export.unread_start(source):
        return UserError(
            "{path} is not in a format that memtray imports: line {line} starts with “{start}”, "
            "which is not followed by a sender in the way that WhatsApp writes one.",
            "A message starts like “14/03/2026, 15:05 - Name: ” or “[14/03/2026, 15:05:09] Name: ”.",
            path=source.path,
            line=start[0],
            start=start[1].strip(),
        )
    if names := [file.path.name for file in source.files if file.is_packed or source.is_folder]:
        return UserError(
            "{path} is not in a format that memtray imports: it holds {names}.",
            "It needs conversations.json, a WhatsApp chat, fragments.json or notes. "
            "If these are in zips or folders within it, import those one at a time.",
            path=source.path,
            names=", ".join(names[:_NAMES_SHOWN]) + "…" * (len(names) > _NAMES_SHOWN),
        )
    return UserError(
        "{path} is not in a format that memtray imports.",
        "It takes a WhatsApp export (.txt or .zip), the WhatsApp skill's folders, a ChatGPT or Claude export, "
        "a layered-memory workspace, fragments.json, or a memtray export.",
        path=source.path,
    )
