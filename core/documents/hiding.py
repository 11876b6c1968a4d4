"""Text in a file that someone else wrote cannot be erased, so a forgotten passage is hidden instead."""

from collections.abc import Sequence

from core.journal import gaps
from core.library import Library
from core.store.state import get_state, set_state

_REVISION = "documents_revision"


def hide(library: Library, scope: str, texts: Sequence[str]) -> None:
    """Hide the passages with these texts for good, in whichever of the scope's files they are."""
    if not texts:
        return
    with library.db.write():
        gaps.bar_forgotten(library, ids=[gaps.passage_key(scope, text) for text in texts])
        raise_documents_revision(library)


def hidden_among(library: Library, scope: str, texts: Sequence[str]) -> set[str]:
    if not gaps.any_forgotten(library):
        return set()
    by_key = [(gaps.passage_key(scope, text), text) for text in texts]
    barred = gaps.barred_among(library, [key for key, _ in by_key])
    return {text for key, text in by_key if key in barred}


def documents_revision(library: Library) -> int:
    """A number that rises when passages change although no file did."""
    return int(get_state(library.db, _REVISION, 0))


def raise_documents_revision(library: Library) -> None:
    set_state(library.db, _REVISION, documents_revision(library) + 1)
