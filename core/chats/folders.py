"""Where each chat's files are: under memtray's home, out of reach of a host's search of its workspace."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from core.chats.ids import WHATSAPP, ChatType, canonical_scope, type_of
from core.chats.meta import read_meta
from core.errors import UserError
from core.library import Library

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
    return sorted(path for path in folder.glob("*.md") if path.is_file() and not path.is_symlink())


def folder_name(scope: str) -> str:
    """The WhatsApp skill's name where that is unambiguous; else one with a digest, which letter case changes too."""
    if plain := _PLAIN_ID.fullmatch(scope):
        return re.sub("[@.]", "-", plain[1] or plain[2])
    hint = "-".join(re.findall(r"[^\W_]+", scope.partition(":")[2].lower()))[:40]
    return f"{hint}_{hashlib.blake2b(scope.encode(), digest_size=10).hexdigest()}"


def locate(library: Library, scope: str, type: ChatType | None = None) -> Chat:
    """Return the chat's folder, or where it would go. `type` counts only for a new chat whose id does not tell."""
    channel, home = scope.partition(":")[0], library.places.home
    root = home / WHATSAPP if channel == WHATSAPP else home / _OTHER_CHANNELS / channel
    places = {each: Chat(scope, each, root / shelf / folder_name(scope)) for each, shelf in SHELVES.items()}
    return next((chat for chat in places.values() if chat.folder.is_dir()), places[type_of(scope) or type or "dm"])


def chats_on_disk(library: Library) -> Iterator[Chat]:
    home = library.places.home
    for root in (home / WHATSAPP, *sorted(home.glob(f"{_OTHER_CHANNELS}/*"))):
        for type, shelf in SHELVES.items():
            for folder in sorted(root.glob(f"{shelf}/*")):
                if folder.is_dir() and (scope := _scope_of(root.name, folder)):
                    yield Chat(scope, type, folder)


def _scope_of(channel: str, folder: Path) -> str | None:
    """A folder belongs to the one scope that would be given its name, so an edit of meta.json cannot move it."""
    try:
        digested = "_" in folder.name
        scope = canonical_scope(str(read_meta(folder / META).get("scope")) if digested else f"{channel}:{folder.name}")
    except UserError:
        return None
    return scope if folder_name(scope) == folder.name else None
