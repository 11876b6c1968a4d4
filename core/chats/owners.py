"""The owner's own numbers and accounts, each as the scope that a DM with it would have."""

from collections.abc import Iterable

from core.library import Library
from core.store.state import get_state, set_state

_STATE_KEY = "owner_scopes"


def owner_scopes(library: Library) -> set[str]:
    return set(get_state(library.db, _STATE_KEY, []))


def set_owner_scopes(library: Library, scopes: Iterable[str]) -> None:
    set_state(library.db, _STATE_KEY, sorted(set(scopes)))
