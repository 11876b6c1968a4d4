"""What one hook learns about a thread and a later one needs. Only the newest threads' notes are kept."""

from typing import Any, Literal

from core.library import Library
from core.store.state import get_state, set_state

Kind = Literal["openclaw", "wake_ups", "opening_due", "shared", "process", "latest_thread"]
_THREADS_KEPT = 500


def get_note(library: Library, kind: Kind, thread: str) -> Any:
    return get_state(library.db, f"thread_notes:{kind}", {}).get(thread)


def set_note(library: Library, kind: Kind, thread: str, value: object) -> None:
    """Store a note, or remove it with None. An unchanged one writes nothing."""
    if get_note(library, kind, thread) == value:
        return
    key = f"thread_notes:{kind}"
    with library.db.write():
        others = [each for each in get_state(library.db, key, {}).items() if each[0] != thread][-_THREADS_KEPT:]
        set_state(library.db, key, dict(others) | ({} if value is None else {thread: value}))
