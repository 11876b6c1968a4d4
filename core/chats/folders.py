"""Where each chat's files are: under memtray's home, out of reach of a host's search of its workspace."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from core.chats.ids import WHATSAPP, ChatType, canonical_scope, type_of
from core.chats.meta import read_meta
from core.errors import UserError
from core.library import Library
from core.text.strings import hex_digest

FileName = Literal["context.md", "decisions.md", "people.md", "notes.md"]
META = "meta.json"
SHELVES: dict[ChatType, str] = {"group": "groups", "dm": "dms"}
FILES: dict[ChatType, tuple[FileName, ...]] = {
    "group": ("context.md", "decisions.md", "people.md"),
    "dm": ("context.md", "notes.md"),
}
_OTHER_CHANNELS = "chats"
_PLAIN_ID = re.compile(r"whatsapp:(?:\+([0-9]{1,15})|([0-9]{1,40}(?:-[0-9]{1,40})?@(?:g\.us|lid|newsletter)))")


class Chat(NamedTuple):
    scope: str
    type: ChatType
    folder: Path

    @property
    def meta(self) -> Path:
        return self.folder / META

    def file(self, name: str) -> Path:
        """Where this type of chat has no such file, a DM uses notes.md and a group context.md."""
        stand_in = "notes.md" if self.type == "dm" else "context.md"
        return self.folder / (name if name in FILES[self.type] else stand_in)

    def markdown(self) -> list[Path]:
        return markdown_in(self.folder)


def markdown_in(folder: Path) -> list[Path]:
    """A chat's Markdown files, those added by hand included. A link could lead to another chat."""
    files = (entry.name for entry in _listing(folder) if entry.is_file(follow_symlinks=False))
    return [folder / name for name in files if name.endswith(".md")]


def _folders_in(folder: Path) -> list[Path]:
    return [folder / entry.name for entry in _listing(folder) if entry.is_dir()]


def _listing(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return []


def folder_name(scope: str) -> str:
    """The WhatsApp skill's name where that is unambiguous; else one with a digest, which letter case changes too."""
    if plain := _PLAIN_ID.fullmatch(scope):
        return re.sub("[@.]", "-", plain[1] or plain[2])
    hint = "-".join(re.findall(r"[^\W_]+", scope.partition(":")[2].lower()))[:40]
    return f"{hint}_{hex_digest(scope, 10)}"


def locate(library: Library, scope: str, type: ChatType | None = None) -> Chat:
    """Return the chat's folder, or where it would go. `type` counts only for a new chat whose id does not tell."""
    channel, name = scope.partition(":")[0], folder_name(scope)
    root = WHATSAPP if channel == WHATSAPP else f"{_OTHER_CHANNELS}/{channel}"
    likely = type_of(scope) or type or "dm"
    for each in (likely, *SHELVES):
        if (folder := library.places.home.joinpath(root, SHELVES[each], name)).is_dir():
            return Chat(scope, each, folder)
    return Chat(scope, likely, library.places.home.joinpath(root, SHELVES[likely], name))


def chats_on_disk(library: Library) -> Iterator[Chat]:
    home = library.places.home
    for root in (home / WHATSAPP, *_folders_in(home / _OTHER_CHANNELS)):
        for type, shelf in SHELVES.items():
            for folder in _folders_in(root / shelf):
                if scope := _scope_of(root.name, folder):
                    yield Chat(scope, type, folder)


def _scope_of(channel: str, folder: Path) -> str | None:
    """A folder belongs to the one scope that would be given its name, so an edit of meta.json cannot move it."""
    try:
        digested = "_" in folder.name
        scope = canonical_scope(str(read_meta(folder / META).get("scope")) if digested else f"{channel}:{folder.name}")
    except UserError:
        return None
    return scope if folder_name(scope) == folder.name else None
