"""The formats that `import` knows."""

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
from core.importers.job import Format
from core.importers.source import Source

FORMATS: tuple[Format, ...] = (
    memtray_export.FORMAT,
    starmemory.FORMAT,
    chatgpt.FORMAT,
    claude_export.FORMAT,
    layered_memory.FORMAT,
    whatsapp_export.FORMAT,
    whatsapp_skill.FORMAT,
)


def formats_of(source: Source) -> list[Format]:
    """Every format that the source holds: a workspace may have both layered notes and the skill's folders."""
    if found := [format for format in FORMATS if format.recognises(source)]:
        return found
    raise UserError(
        "{path} is not in a format that memtray imports.",
        "It takes a WhatsApp export (.txt or .zip), the WhatsApp skill's folders, a ChatGPT or Claude export, "
        "a layered-memory workspace, fragments.json, or a memtray export.",
        path=source.path,
    )
