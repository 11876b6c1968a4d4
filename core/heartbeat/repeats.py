"""The lines of the block and the archives that search finds elsewhere, as a fragment or in a note."""

from contextlib import suppress

from core.documents.records import Document
from core.errors import UserError
from core.heartbeat.archives import archive_lines
from core.heartbeat.block import Line, parse_block
from core.library import Library


def repeating_lines(library: Library, document: Document, text: str) -> set[int]:
    """Their numbers, from 0."""
    lines: list[Line] = list(archive_lines(text)) if document.kind == "archive" else []
    with suppress(UserError):
        if document.kind == "memory" and (block := parse_block(text)):
            lines = [line for _, line in block.entries()]
    sql = "SELECT 1 FROM hot_entries WHERE id = ? AND (fragment IS NOT NULL OR from_note)"
    return {line.number for line in lines if library.db.row(sql, (line.id,))}
