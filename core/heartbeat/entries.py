"""Entries of hot memory, as the database holds them."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

import msgspec
from msgspec import Struct

from core.library import Library
from core.text.secrets import mask_secrets
from core.text.strings import hex_digest, markdown_line

Kind = Literal["major", "learning", "daily"]
# A `removed` entry was taken out by the user, and a `withdrawn` one because its source changed.
# An `erased` one keeps only its id, so that an old copy of the block cannot bring it back.
Place = Literal["block", "archive", "removed", "withdrawn", "erased"]
KINDS: tuple[Kind, ...] = ("major", "learning", "daily")


class Entry(Struct, frozen=True):
    """One line. `held` is the day on which the user wrote or restored it, from which it ages."""

    id: str
    kind: Kind
    day: date
    text: str
    importance: float = 0.5
    fragment: str | None = None
    from_note: bool = False
    held: date | None = None
    place: Place = "block"
    moved: int = 0
    filed: bool = False

    @property
    def version(self) -> str:
        """With the id, this covers all that can be edited."""
        return f"{self.kind}:{self.importance}"


_FIELDS = Entry.__struct_fields__


def one_line(text: str) -> str:
    """The text as an entry has it. Its lines are joined first, as that can bring a secret next to its label."""
    return markdown_line(mask_secrets(" ".join(text.split())))


def entry_id(day: date | None, text: str) -> str:
    """Lines carry no ids, so an entry is known by its day and text. With no day, this is how its id begins."""
    return f"hot_{hex_digest(text, 10)}_{day or ''}"


def new_entry(kind: Kind, day: date, text: str, **fields: Any) -> Entry:
    line = one_line(text)
    return Entry(entry_id(day, line), kind, day, line, **fields)


def select_entries(library: Library, clauses: str, parameters: Sequence[object] = ()) -> list[Entry]:
    rows = library.db.run(f"SELECT {', '.join(_FIELDS)} FROM hot_entries {clauses}", parameters)
    return msgspec.convert([dict(row) for row in rows], list[Entry], strict=False)


def get_entry(library: Library, id: str) -> Entry | None:
    return next(iter(select_entries(library, "WHERE id = ?", (id,))), None)


def entries_saying(library: Library, text: str) -> list[Entry]:
    """The entries of any day that have this text."""
    return select_entries(library, "WHERE id > ?1 AND id < ?1 || '~'", (entry_id(None, text),))


def entries_in_block(library: Library) -> list[Entry]:
    return select_entries(library, "WHERE place = 'block' ORDER BY +day, +rowid")


def store_entry(library: Library, entry: Entry) -> None:
    library.db.insert("hot_entries", msgspec.to_builtins(entry), "REPLACE")


def latest_revision(library: Library) -> int:
    return int(library.db.value("SELECT coalesce(max(moved), 0) FROM hot_entries"))


def describe_entry(entry: Entry) -> dict[str, Any]:
    described = {name: getattr(entry, name) for name in ("id", "kind", "text", "importance", "fragment", "version")}
    return described | {"date": str(entry.day)}
