"""Hold in memory what has been read from a scope's facts, and keep it up to date by the change log."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from core.changes import changes_after, last_change
from core.facts.personal import Told, told_among, told_in
from core.library import Library
from core.store.state import get_state

Item = TypeVar("Item")
Whole = TypeVar("Whole")
# After more changes than this, reading everything again is as quick.
_MOST_CHANGES = 5000
# An item may hold words of the messages around its fact, so these start everything afresh.
_LOSSES = ("erased", "cut")


class Follower(Generic[Item, Whole]):
    """`read` makes an item of each fact that matters, and `gather` makes one whole of a scope's items."""

    def __init__(
        self,
        library: Library,
        read: Callable[[Library, Sequence[Told]], dict[str, Item]],
        gather: Callable[[list[Item]], Whole],
    ) -> None:
        self._library, self._read, self._gather = library, read, gather
        self._lock = threading.Lock()
        self._store, self._seq = None, 0
        self._items: dict[str, dict[str, Item]] = {}
        self._wholes: dict[str, Whole] = {}

    def current(self, scope: str) -> Whole:
        with self._lock:
            self._catch_up()
            if scope not in self._items:
                self._items[scope] = self._read(self._library, told_in(self._library, scope))
            if scope not in self._wholes:
                self._wholes[scope] = self._gather(list(self._items[scope].values()))
            return self._wholes[scope]

    def _catch_up(self) -> None:
        library = self._library
        store, seq = get_state(library.db, "store_id"), last_change(library)
        changes = changes_after(library, self._seq, _MOST_CHANGES) if self._items and seq != self._seq else []
        if store != self._store or len(changes) == _MOST_CHANGES or any(each.why in _LOSSES for each in changes):
            self._items, self._wholes = {}, {}
        ids = {change.item for change in changes}
        told = told_among(library, ids) if ids and self._items else []
        for scope, items in self._items.items():
            fresh = self._read(library, [each for each in told if each.scope == scope])
            for id in (id for id in ids if items.get(id) != fresh.get(id)):
                items.pop(id, None)
                items.update({id: fresh[id]} if id in fresh else {})
                self._wholes.pop(scope, None)
        self._store, self._seq = store, seq
