"""What an export holds, and where. Writing and importing both follow this."""

from datetime import date
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from core.chats.folders import FileName

VERSION = 1
MANIFEST = "memtray-export.json"
SETTINGS = "settings.toml"
SYNONYMS = "associations_map.json"
DATA = PurePosixPath("data")
WORKSPACE = PurePosixPath("files/workspace")
CHATS = PurePosixPath("files/chats")

Time = Annotated[float, Meta(ge=0, le=32e9)]


class Manifest(Struct):
    format: Literal["memtray"]
    version: int
    exported: str
    owner_scopes: list[str] = []


class ThreadRow(Struct):
    """Positions in the journal differ between homes, so `unsaved` says where the last save stopped."""

    scope: str
    thread: str
    source: str
    active: Time
    unsaved: int
    waiting_since: Time | None
    last_save: Time | None
    tokens: int | None
    window: int | None
    token_trigger_armed: bool


class RevisionRow(Struct):
    fragment: str
    revision: int
    time: Time
    why: str
    replaced: str


class RepeatRow(Struct):
    fragment: str
    message: str


class NoteLineRow(Struct):
    fragment: str
    day: date
    line: str


class ChatLineRow(Struct):
    fragment: str
    scope: str
    file: FileName
    line: str


class GapRow(Struct):
    scope: str
    start: float
    stop: float | None


class ForgottenRow(Struct):
    """`key` is an id or a digest, never text. With no `until`, it is barred for ever."""

    key: str
    until: float | None


OF_FRAGMENTS: dict[str, type[Any]] = {
    "fragment_revisions": RevisionRow,
    "fragment_repeats": RepeatRow,
    "note_lines": NoteLineRow,
    "chat_lines": ChatLineRow,
}
TABLES: dict[str, type[Struct]] = {"threads": ThreadRow, "gaps": GapRow, "forgotten": ForgottenRow, **OF_FRAGMENTS}


def table_file(table: str) -> PurePosixPath:
    """One JSON object a line, so that any size can be streamed."""
    return DATA / f"{table}.jsonl"
