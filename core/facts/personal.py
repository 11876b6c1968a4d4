"""The facts that the profile, people and plans are drawn from."""

import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from core.facts.records import Fact, Truth, select_facts
from core.library import Library
from core.scopes import OWNER
from core.store.database import AMONG, among


class Told(NamedTuple):
    """The part of a fact that is read for people and plans. It is light enough to hold for a whole scope."""

    id: str
    scope: str
    content: str
    category: str
    speaker: str | None
    message: str | None
    time: float
    applies: str = "life"
    truth: Truth = "current"
    superseded_by: str | None = None
    amended_by: str | None = None
    imported: bool = False
    pinned: bool = False
    sure: bool = True


# A duplicate that compaction merged into another fact is left out.
_TOLD = f"""SELECT {", ".join(Told._fields)} FROM facts WHERE role = 'user' AND origin != 'note' AND NOT deleted
            AND (superseded_by IS NULL OR truth != 'current')"""
# Of older facts only the weighty are read, so that a very large store costs no more memory than this many.
_NEWEST = 30_000
_SHARED = frozenset({"scope", "category", "applies", "truth"})


def told_in(library: Library, scope: str) -> list[Told]:
    """What people have told in a scope, whether or not it still holds. The trash is left out."""
    oldest = library.db.value(
        "SELECT time FROM facts WHERE scope = ? ORDER BY time DESC LIMIT 1 OFFSET ?", (scope, _NEWEST)
    )
    wanted = "scope = ? AND (time >= ? OR layer = 'deep' OR pinned OR category = 'people')"
    return list(map(_told, library.db.run(f"{_TOLD} AND {wanted}", (scope, oldest or -math.inf))))


def told_among(library: Library, ids: Iterable[str]) -> list[Told]:
    """Those of these facts that `told_in` would give."""
    return list(map(_told, library.db.run(f"{_TOLD} AND id {AMONG}", (among(ids),))))


def important_facts(library: Library, least: float, limit: int) -> list[Fact]:
    """The owner's own statements that are sure, hold, and are deep, pinned or at least so important.

    The pinned come first, then the deep, each by importance and then newest first. Plans and projects are left out.
    """
    own = """+scope = 'owner' AND role = 'user' AND +state IN ('active', 'archived') AND sure
             AND superseded_by IS NULL AND applies != 'project' AND category NOT IN ('task', 'outcome', 'people')"""
    stated = "origin IN ('talk', 'added') AND (layer = 'deep' OR importance >= ? OR pinned)"
    written = "origin = 'entry' AND section = 'profile' AND hot = 'block'"
    order = "ORDER BY pinned DESC, layer = 'deep' DESC, importance DESC, asserted DESC, seq DESC LIMIT ?"
    chosen = f"SELECT seq FROM facts WHERE {own} AND ({stated} OR {written}) {order}"
    return select_facts(library, f"WHERE seq IN ({chosen}) {order}", (least, limit, limit))


def choices_about_people(library: Library, scope: str = OWNER) -> list[Fact]:
    return select_facts(library, "WHERE scope = ? AND category = 'people' AND NOT deleted ORDER BY seq", (scope,))


def _told(row: Sequence[Any]) -> Told:
    """The few values that thousands of facts share are held once."""
    return Told._make(
        sys.intern(value) if name in _SHARED else value for name, value in zip(Told._fields, row, strict=True)
    )
