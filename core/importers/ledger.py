"""What each import added, so that it can be undone. It holds ids and digests, never what someone said."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from core.chats.meta import Meta, entries
from core.library import Library
from core.store.state import get_state, set_state
from core.text.strings import hex_digest

_INDEX = "imports"
PEOPLE = "participants"


class Added(msgspec.Struct, omit_defaults=True):
    """`messages` are ranges of `seq`, and `lines` the digests of the lines added to each file.

    `files` and `chats` are those that the import created, and `meta` the digests of what it added to the meta.json of
    other chats. `synonyms` are the words added under each key, and `revisions` the times of those that it
    merged into each fact that was here before. `settings` are the names of those that it set.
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
    meta: dict[str, list[str]] = {}
    synonyms: dict[str, list[str]] = {}
    revisions: dict[str, list[float]] = {}
    settings: list[str] = []

    def add_messages(self, start: int, stop: int) -> None:
        if self.messages and self.messages[-1][1] == start:
            start = self.messages.pop()[0]
        if start < stop:
            self.messages.append((start, stop))

    def add_lines(self, library: Library, path: Path, lines: Iterable[str], is_new: bool) -> None:
        """A file in the home is named relative to it, so that an undo in a copy of the home edits the copy."""
        home = library.places.home
        name = str(path.relative_to(home) if path.is_relative_to(home) else path)
        if digests := list(map(line_digest, lines)):
            self.lines.setdefault(name, []).extend(digests)
            self.files += [name] * is_new

    def add_chat(self, scope: str, before: Meta | None, after: Meta) -> None:
        """`before` is None if the chat had no folder."""
        if before is None:
            self.chats.append(scope)
        elif new := _meta_digests(after) - _meta_digests(before):
            self.meta[scope] = sorted(new)

    @property
    def is_empty(self) -> bool:
        return not (self.messages or self.facts or self.lines or self.synonyms or self.revisions or self.settings)


def line_digest(line: str) -> str:
    return hex_digest(line.rstrip(), 6)


def meta_digest(key: str, value: object) -> str:
    return line_digest(json.dumps([key, value], sort_keys=True))


def _meta_digests(meta: Meta) -> set[str]:
    fields = [(key, value) for key, value in meta.items() if key != PEOPLE]
    return {meta_digest(*each) for each in (*fields, *((PEOPLE, person) for person in entries(meta, PEOPLE)))}


def save_added(library: Library, added: Added) -> None:
    if not added.is_empty:
        with library.db.write():
            set_state(library.db, _key(added.id), msgspec.to_builtins(added))
            set_state(library.db, _INDEX, list(dict.fromkeys([*_ids(library), added.id])))


def drop_added(library: Library, id: str) -> None:
    with library.db.write():
        set_state(library.db, _key(id), None)
        set_state(library.db, _INDEX, [each for each in _ids(library) if each != id] or None)


def every_added(library: Library) -> list[Added]:
    """The imports that can be undone, oldest first."""
    return [msgspec.convert(get_state(library.db, _key(id)), Added) for id in _ids(library)]


def _ids(library: Library) -> list[str]:
    return list(get_state(library.db, _INDEX, []))


def _key(id: str) -> str:
    return f"import:{id}"
