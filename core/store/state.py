"""Small named values that must survive a restart."""

import json
from typing import Any

from core.store.database import Database


def get_state(db: Database, key: str, default: Any = None) -> Any:
    stored = db.value("SELECT value FROM state WHERE key = ?", (key,))
    return default if stored is None else json.loads(stored)


def set_state(db: Database, key: str, value: object) -> None:
    """Store a value, or remove it with None. An unchanged value writes nothing, so idling spares the disk."""
    if value == get_state(db, key):
        return
    if value is None:
        db.run("DELETE FROM state WHERE key = ?", (key,))
    else:
        db.run("REPLACE INTO state VALUES (?, ?)", (key, json.dumps(value, ensure_ascii=False)))
