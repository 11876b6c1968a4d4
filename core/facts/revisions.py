"""Every change to what a fact says or whether it holds is a revision, from which its earlier versions can be told."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from core.changes import device_id
from core.facts.records import Fact, associations_of, get_fact, select_facts, update_fact
from core.facts.retired import retire
from core.library import Library

# The reasons for which a person or an agent makes a revision. The others are memtray's own doing.
BY_HAND = frozenset({"edited", "trashed", "restored", "reinstated", "kept", "undone", "reverted"})
# The reason in the change log for new content.
CORRECTED = "corrected"
# Keeps a fact's revisions in order by time, whatever the clock does.
_TICK = 1e-6


class Revision(NamedTuple):
    """`replaced` holds, as JSON, the values that it replaced."""

    fact: str
    revision: int
    time: float
    device: str
    why: str
    replaced: str


class Version(NamedTuple):
    """A fact as one revision left it. `changed` names the fields that this revision set."""

    fact: Fact
    time: float
    device: str
    why: str
    changed: list[str]

    @property
    def values(self) -> dict[str, Any]:
        return {name: getattr(self.fact, name) for name in self.changed}


def revise(library: Library, fact: Fact, why: str, **changes: Any) -> Fact:
    """Make a new revision, if anything changes. `why` is a word for the history, such as `edited` or `superseded`."""
    with library.db.write():
        # The caller's copy may be older than a change made earlier in the same transaction.
        current = get_fact(library, fact.id) or fact
        changes = _with_consequences(library, current, changes)
        replaced = {name: getattr(current, name) for name, value in changes.items() if value != getattr(current, name)}
        if not replaced:
            return current
        last = library.db.value("SELECT max(time) FROM revisions WHERE fact = ?", (fact.id,)) or 0
        time = max(library.clock.now(), last + _TICK)
        if "content" in replaced or why in ("reinstated", "kept"):
            changes["asserted"] = max(current.asserted, library.clock.now())
        revised = update_fact(
            library, current, CORRECTED if "content" in replaced else why, revision=current.revision + 1, **changes
        )
        encoded = json.dumps(replaced, ensure_ascii=False)
        add_revisions(library, [Revision(fact.id, revised.revision, time, device_id(library), why, encoded)])
        _retire_wording(library, current, revised)
    return revised


def _with_consequences(library: Library, current: Fact, changes: dict[str, Any]) -> dict[str, Any]:
    following: dict[str, Any] = {}
    if changes.get("content", current.content) != current.content and "associations" not in changes:
        automatic = set(associations_of(current.content))
        given = [word for word in current.associations if word not in automatic]
        following["associations"] = list(dict.fromkeys([*given, *associations_of(changes["content"])]))
    if "weight" in changes:
        following["weighed"] = library.clock.now()
    return following | changes


def _retire_wording(library: Library, before: Fact, after: Fact) -> None:
    now = library.clock.now()
    if before.wording != after.wording or (after.deleted and not before.deleted):
        retire(library, before, max(now, before.asserted))
    elif before.holds and not after.holds:
        successor = get_fact(library, after.superseded_by)
        # Whoever says it after its successor is going back to it.
        retire(library, before, successor.asserted - _TICK if successor else now)


def add_revisions(library: Library, revisions: Iterable[Revision]) -> None:
    library.db.run_many("REPLACE INTO revisions VALUES (?, ?, ?, ?, ?, ?)", revisions)


def versions(library: Library, fact: Fact) -> list[Version]:
    """Return every version, newest first."""
    sql = "SELECT time, device, why, replaced FROM revisions WHERE fact = ? ORDER BY revision DESC"
    found = []
    for time, device, why, encoded in library.db.rows(sql, (fact.id,)) if fact.revision > 1 else ():
        replaced = json.loads(encoded)
        found.append(Version(fact, time, device, why, list(replaced)))
        fact = replace(fact, revision=fact.revision - 1, **replaced)
    return [*found, Version(fact, fact.created, "", "added", [])]


def was_touched(history: Sequence[Version]) -> bool:
    return any(version.why in BY_HAND for version in history)


def uncovered_by(library: Library, newer: Fact) -> list[Fact]:
    """The facts that became current again when this one was put in the trash, and still are."""
    uncovered = "SELECT fact FROM revisions WHERE why = 'uncovered' AND json_extract(replaced, '$.superseded_by') = ?"
    return select_facts(library, f"WHERE id IN ({uncovered}) AND truth = 'current' AND NOT deleted", (newer.id,))
