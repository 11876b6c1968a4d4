"""What each import added, so that it can be undone. It holds ids and digests, never what someone said."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from core.library import Library
from core.store.state import get_state, set_state
from core.text.strings import hex_digest

_INDEX = "imports"


class Added(msgspec.Struct, omit_defaults=True):
    """`messages` are ranges of `seq`, and `lines` the digests of the lines added to each file.

    `files` and `chats` are those that the import created. `synonyms` are the words added under each key.
    """

    id: str
    time: float
    format: str
    imported: int = 0
    scopes: list[str] = []
    messages: list[tuple[int, int]] = []
    facts: list[str] = []
    lines: dict[str, list[str]] = {}
    files: list[str] = []
    chats: list[str] = []
    synonyms: dict[str, list[str]] = {}

    def add_messages(self, start: int, stop: int) -> None:
        if self.messages and self.messages[-1][1] == start:
            start = self.messages.pop()[0]
        if start < stop:
            self.messages.append((start, stop))

    def add_lines(self, path: Path, lines: Iterable[str], is_new: bool = False) -> None:
        if digests := list(map(line_digest, lines)):
            self.lines.setdefault(str(path), []).extend(digests)
        if is_new:
            self.files.append(str(path))

    @property
    def is_empty(self) -> bool:
        return not (self.messages or self.facts or self.lines or self.synonyms)


def line_digest(line: str) -> str:
    return hex_digest(line.rstrip(), 4)


def save_added(library: Library, added: Added) -> None:
    if not added.is_empty:
        with library.db.write():
            set_state(library.db, _key(added.id), msgspec.to_builtins(added))
            set_state(library.db, _INDEX, list(dict.fromkeys([*import_ids(library), added.id])))


def drop_added(library: Library, id: str) -> None:
    with library.db.write():
        set_state(library.db, _key(id), None)
        set_state(library.db, _INDEX, [each for each in import_ids(library) if each != id] or None)


def import_ids(library: Library) -> list[str]:
    """The imports that can be undone, oldest first."""
    return list(get_state(library.db, _INDEX, []))


def load_added(library: Library, id: str) -> Added:
    return msgspec.convert(get_state(library.db, _key(id)), Added)


def _key(id: str) -> str:
    return f"import:{id}"
