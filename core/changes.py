"""The change log: which fact or message changed, why, when and on which device. It holds no text.

The search index and the views each keep their place in it. New messages are followed by their own `seq` instead.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from core.library import Library
from core.store.database import AMONG, among
from core.store.state import get_state


class Change(NamedTuple):
    seq: int
    item: str
    why: str


def device_id(library: Library) -> str:
    return str(get_state(library.db, "device"))


def log_changes(library: Library, items: Iterable[str], why: str) -> None:
    """Call this in the transaction that makes the change."""
    device, now = device_id(library), library.clock.now()
    sql = "INSERT INTO changes (item, why, device, time) VALUES (?, ?, ?, ?)"
    library.db.run_many(sql, ((item, why, device, now) for item in items))


def last_change(library: Library) -> int:
    return int(library.db.value("SELECT coalesce(max(seq), 0) FROM changes"))


def changes_after(library: Library, seq: int, limit: int) -> list[Change]:
    sql = "SELECT seq, item, why FROM changes WHERE seq > ? ORDER BY seq LIMIT ?"
    return [Change(*row) for row in library.db.run(sql, (seq, limit))]


def latest_times(library: Library, whys: Collection[str]) -> dict[str, float]:
    """For each item that has changed for one of these reasons, when it last did."""
    sql = f"SELECT item, max(time) FROM changes WHERE why {AMONG} GROUP BY item"
    return dict(map(tuple, library.db.run(sql, (among(whys),))))
