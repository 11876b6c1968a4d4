"""Text in a file that someone else wrote cannot be erased, so a forgotten passage is hidden instead."""

import json
from collections.abc import Sequence

from core.journal import gaps
from core.library import Library
from core.store.database import AMONG
from core.store.state import get_state, set_state

_REVISION = "documents_revision"


def hide(library: Library, scope: str, texts: Sequence[str]) -> None:
    """Hide the passages with these texts for good, in whichever of the scope's files they are."""
    with library.db.write():
        gaps.bar_forgotten(library, ids=[_key(scope, text) for text in texts])
        raise_documents_revision(library)


def hidden_among(library: Library, scope: str, texts: Sequence[str]) -> set[str]:
    if not gaps.any_forgotten(library):
        return set()
    by_key = [(_key(scope, text), text) for text in texts]
    sql = f"SELECT key FROM forgotten WHERE key {AMONG}"
    barred = set(library.db.column(sql, (json.dumps([key for key, _ in by_key]),)))
    return {text for key, text in by_key if key in barred}


def documents_revision(library: Library) -> int:
    """A number that rises when passages change although no file did."""
    return int(get_state(library.db, _REVISION, 0))


def raise_documents_revision(library: Library) -> None:
    set_state(library.db, _REVISION, documents_revision(library) + 1)


def _key(scope: str, text: str) -> str:
    return f"passage:{gaps.text_key(scope, text)}"
