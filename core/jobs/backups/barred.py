"""A second copy of what must never come back, which outlives a database that is destroyed. It holds no text."""

import json
from pathlib import Path

from core.journal import gaps
from core.library import Library
from core.places import Places
from core.store.files import read_bytes, write_bytes


def keep_barred(library: Library) -> None:
    """Call this after a forget is committed."""
    with library.lock("files"):
        keys = gaps.barred_with_prefix(library, "").items()
        scopes = gaps.barred_pasts(library)
        data = json.dumps({"keys": list(map(list, keys)), "scopes": scopes}).encode()
        # A bar that was lifted must go from here too, or a restore would erase the chat again.
        if data != (kept := read_bytes(_path(library.places))) and (keys or scopes or kept):
            write_bytes(_path(library.places), data)


def bar_again(library: Library, kept_in: Places) -> None:
    barred = json.loads(read_bytes(_path(kept_in)) or "{}")
    gaps.bar_until(library, barred.get("keys", []))
    gaps.add_gaps(library, [(scope, 0, until) for scope, until in barred.get("scopes", [])])


def _path(places: Places) -> Path:
    return places.backups / "forgotten.json"
