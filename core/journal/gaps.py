"""What must never be stored: what was said in a pause or an excluded chat, and what was forgotten."""

import json
import math
from collections.abc import Iterable

from core.library import Library
from core.store.database import AMONG, among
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


def barred_among(library: Library, keys: Iterable[str]) -> set[str]:
    return set(library.db.column(f"SELECT key FROM forgotten WHERE key {AMONG}", (among(keys),)))


def barred_with_prefix(library: Library, prefix: str) -> dict[str, float]:
    """The barred keys that begin so, each with the time until which."""
    return dict(map(tuple, library.db.run("SELECT * FROM forgotten WHERE key >= ?1 AND key < ?1 || '~'", (prefix,))))


def wording_key(scope: str, wording: str) -> str:
    """What a forgotten fact is known by, given its wording's digest."""
    return f"wording:{hex_digest(scope, 8)}:{wording}"


def passage_key(scope: str, text: str) -> str:
    """What a passage is known by, in whichever of the scope's files it stands."""
    return f"passage:{text_key(scope, text)}"


def is_barred(library: Library, scope: str, id: str, text: str, time: float) -> bool:
    """Whether a record that is being imported was forgotten here, or belongs to the past of a chat that was erased."""
    erased = library.db.row("SELECT 1 FROM gaps WHERE scope = ? AND start = 0 AND stop > ?", (scope, time))
    return erased is not None or is_forgotten(library, time, id, text_key(scope, text))


def every_gap(library: Library) -> list[tuple[str, float, float | None]]:
    return [tuple(row) for row in library.db.run("SELECT scope, start, stop FROM gaps")]


def add_gaps(library: Library, added: Iterable[tuple[str, float, float | None]]) -> None:
    """Add those that are not here. The past of an erased chat starts at 0, and may be barred more than once."""
    sql = """INSERT INTO gaps SELECT ?1, ?2, ?3 WHERE NOT EXISTS (
                 SELECT 1 FROM gaps WHERE scope = ?1 AND start = ?2 AND (start > 0 OR stop IS ?3))"""
    library.db.run_many(sql, added)


def excluded_scopes(library: Library) -> list[str]:
    return library.db.column("SELECT scope FROM gaps WHERE stop IS NULL AND scope != ?", (EVERYWHERE,))
