"""What a document and a passage are."""

import hashlib
import os
from pathlib import Path
from typing import Literal, NamedTuple

from core import limits
from core.errors import too_large
from core.store.files import read_text

Kind = Literal["memory", "note", "archive", "chat"]
PASSAGE_PREFIX = "doc_"


class Document(NamedTuple):
    """A Markdown file: MEMORY.md (`memory`), a note, one of memtray's archives, or a chat's file."""

    path: Path
    scope: str
    kind: Kind

    @property
    def id_prefix(self) -> str:
        """How the ids of this file's passages begin."""
        return PASSAGE_PREFIX + hashlib.blake2b(os.fsencode(self.path), digest_size=6).hexdigest()

    def read(self) -> str:
        if self.path.stat().st_size > limits.MARKDOWN_BYTES:
            raise too_large(self.path, limits.MARKDOWN_BYTES)
        return read_text(self.path)


class Passage(NamedTuple):
    """A paragraph, list item, table row or block of code. Its id lasts while its file, heading and text do.

    `time` comes from the line, its heading or the file's name, and is None where none of them tells.
    """

    id: str
    text: str
    time: float | None
    line: int
    heading: str
    speaker: str | None
    is_code: bool
