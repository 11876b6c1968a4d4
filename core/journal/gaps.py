"""What must never be stored: what was said in a pause or an excluded chat, and what was forgotten."""

import json
import math
from collections.abc import Iterable

from core.library import Library
from core.store.database import AMONG
from core.text.strings import hex_digest

EVERYWHERE = "*"


def set_gap(library: Library, is_open: bool, scope: str = EVERYWHERE) -> bool:
    """Stop storing what is said from now on, or start again. Say whether that is a change."""
    with library.db.write():
        if is_open == gap_is_open(library, scope):
            return False
        if is_open:
            library.db.run("INSERT INTO gaps VALUES (?, ?, NULL)", (scope, library.clock.now()))
        else:
            library.db.run("UPDATE gaps SET stop = ? WHERE scope = ? AND stop IS NULL", (library.clock.now(), scope))
    return True


def gap_is_open(library: Library, scope: str = EVERYWHERE) -> bool:
    return library.db.row("SELECT 1 FROM gaps WHERE scope = ? AND stop IS NULL", (scope,)) is not None


def bar_the_past(library: Library, scope: str) -> None:
    """Never store again what was said in this scope until now."""
    library.db.run("INSERT INTO gaps VALUES (?, 0, ?)", (scope, library.clock.now()))


def lift_bar(library: Library, scope: str) -> None:
    """Let the scope's past be stored again. Pauses, exclusions and what was forgotten item by item stay barred."""
    library.db.run("DELETE FROM gaps WHERE scope = ? AND start = 0 AND stop IS NOT NULL", (scope,))


def barred_pasts(library: Library) -> list[tuple[str, float]]:
    """The scopes whose past is barred, each with the time until which."""
    rows = library.db.rows("SELECT scope, stop FROM gaps WHERE start = 0 AND stop IS NOT NULL")
    return [(scope, stop) for scope, stop in rows]


def gaps_of(library: Library, scope: str) -> list[tuple[float, float]]:
    rows = library.db.rows("SELECT start, stop FROM gaps WHERE scope IN (?, ?)", (scope, EVERYWHERE))
    return [(start, math.inf if stop is None else stop) for start, stop in rows]


def text_key(scope: str, text: str) -> str:
    """Recognises forgotten text without keeping it."""
    return hex_digest(f"{scope}\n{' '.join(text.casefold().split())}", 16)


def bar_forgotten(library: Library, *, ids: Iterable[str] = (), text_keys: Iterable[str] = ()) -> None:
    """Bar these ids for good, and these texts if said before now: the owner may choose to say them again."""
    now = library.clock.now()
    bar_until(library, [*((key, math.inf) for key in ids), *((key, now) for key in text_keys)])


def bar_until(library: Library, bars: Iterable[tuple[str, float]]) -> None:
    """Bar each key for what was said until its time. A longer bar that it already has stays."""
    sql = "INSERT INTO forgotten VALUES (?, ?) ON CONFLICT DO UPDATE SET until = max(until, excluded.until)"
    library.db.run_many(sql, bars)


def any_forgotten(library: Library) -> bool:
    return library.db.row("SELECT 1 FROM forgotten LIMIT 1") is not None


def is_forgotten(library: Library, said_at: float, *keys: str) -> bool:
    """Whether any of these ids or text keys is barred for something said at that time."""
    sql = f"SELECT 1 FROM forgotten WHERE key {AMONG} AND until >= ?"
    return library.db.row(sql, (json.dumps(keys), said_at)) is not None
