"""What an export holds, and where. Writing and importing both follow this."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from msgspec import Meta, Struct

VERSION = 2
# The format of the database whose rows each version holds.
FORMATS = {1: 7, 2: 10}
MANIFEST = "memtray-export.json"
SETTINGS = "settings.toml"
SYNONYMS = "associations_map.json"
DATA = PurePosixPath("data")
WORKSPACE = PurePosixPath("files/workspace")
CHATS = PurePosixPath("files/chats")

_OF_THE_JOURNAL = ("messages", "threads", "gaps", "forgotten")
TABLES = {
    1: (
        *_OF_THE_JOURNAL,
        "fragments",
        "fragment_revisions",
        "fragment_repeats",
        "note_lines",
        "chat_lines",
        "hot_entries",
    ),
    2: (
        *_OF_THE_JOURNAL,
        *("unjudged", "projects", "sessions"),
        *("facts", "revisions", "spans", "retired_wordings", "changes", "sheets", "lines"),
    ),
}
# These columns hold JSON, which an export has as it is and not as text.
JSON_COLUMNS = ("associations", "extra")
TIME_COLUMNS = (
    *("time", "created", "asserted", "weighed", "last_used"),
    *("started", "active", "waiting_since", "last_save"),
)


class Manifest(Struct):
    format: Literal["memtray"]
    version: Annotated[int, Meta(ge=1)]
    exported: str
    owner_scopes: list[str] = []


def table_file(table: str) -> PurePosixPath:
    """One JSON object a line, so that any size can be streamed."""
    return DATA / f"{'fragments' if table == 'facts' else table}.jsonl"
